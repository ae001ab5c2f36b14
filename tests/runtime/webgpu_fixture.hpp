// The machine's best WebGPU device, below the runtime, with the limits that every adapter has.
#pragma once

#include "runtime/backends/backend.hpp"
#include "runtime/core/leaked.hpp"

#include <gtest/gtest.h>

#include <cstdlib>

namespace weft::runtime::webgpu {

/// Skips where there is no device, except in CI, which must test this back end.
class WebGpuTest : public testing::Test {
 protected:
  void SetUp() override {
    const Discovery& found = leaked<Discovery>();
    const char* const ci = std::getenv("CI");
    if (found.devices.empty() && ci != nullptr && ci == std::string_view("true"))
      FAIL() << "CI needs a WebGPU device: " << found.absence;
    if (found.devices.empty()) GTEST_SKIP() << "there is no WebGPU device: " << found.absence;
    stream = device().create_stream(priority::normal);
  }

  void TearDown() override {
    if (stream) stream->finish();
  }

  static backend::Device& device() { return *leaked<Discovery>().devices.front(); }

  template <class T> std::vector<T> read(Address from, std::size_t count) {
    std::vector<T> values(count);
    stream->download(values.data(), from, count * sizeof(T));
    stream->finish();
    return values;
  }

  std::unique_ptr<backend::Stream> stream;

 private:
  struct Discovery {
    Discovery() {
      setenv("WEFT_WEBGPU_BASELINE", "1", 1);
      try {
        devices = registration.discover();
      } catch (const error& reason) {
        absence = reason.what();
      }
    }

    backend::Devices devices;
    std::string absence;
  };
};

}  // namespace weft::runtime::webgpu
