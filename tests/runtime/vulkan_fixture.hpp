// The machine's best Vulkan device, below the runtime.
#pragma once

#include "runtime/backends/vulkan/device.hpp"
#include "runtime/core/leaked.hpp"

#include <gtest/gtest.h>

#include <cstdlib>

namespace weft::runtime::vulkan {

/// Skips where there is no device, except in CI, which must test this back end.
class VulkanTest : public testing::Test {
 protected:
  void SetUp() override {
    const Discovery& found = leaked<Discovery>();
    if (!found.devices.empty()) return;
    const char* const ci = std::getenv("CI");
    if (ci != nullptr && ci == std::string_view("true")) FAIL() << "CI needs a Vulkan device: " << found.absence;
    GTEST_SKIP() << "there is no Vulkan device: " << found.absence;
  }

  static backend::Device& device() { return *leaked<Discovery>().devices.front(); }

 private:
  struct Discovery {
    Discovery() {
      try {
        devices = discover();
      } catch (const error& reason) {
        absence = reason.what();
      }
    }

    backend::Devices devices;
    std::string absence;
  };
};

}  // namespace weft::runtime::vulkan
