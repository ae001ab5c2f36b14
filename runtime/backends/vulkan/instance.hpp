// The connection to the Vulkan loader, and the messages that come through it.
#pragma once

#include "runtime/backends/vulkan/api.hpp"

namespace weft::runtime::vulkan {

/// The Vulkan instance. Never destroyed, since drivers may be unloaded before static destructors run.
struct Instance {
  /// Creates the instance. Throws with the reason if there is no driver.
  static Instance create();

  Api api;
  VkInstance handle = VK_NULL_HANDLE;
  bool validates = false;                          ///< WEFT_VULKAN_VALIDATION is set, and Khronos's layer is on
  std::vector<std::string> unloaded_drivers = {};  ///< why each installed driver that failed to load did so
};

/// Collects the warnings and errors from this thread's Vulkan calls, for as long as it exists.
class DriverLog {
 public:
  DriverLog();
  DriverLog(const DriverLog&) = delete;
  DriverLog& operator=(const DriverLog&) = delete;
  ~DriverLog();

  /// Returns the messages, each preceded by a newline.
  const std::string& text() const { return text_; }

 private:
  std::string text_;
  std::string* const outer_;
};

}  // namespace weft::runtime::vulkan
