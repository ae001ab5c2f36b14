// The connection to the Vulkan loader, and the messages that come through it.
#pragma once

#include "runtime/backends/vulkan/api.hpp"

namespace weft::runtime::vulkan {

/// Never destroyed, as drivers may be gone by the time that statics are.
struct Instance {
  /// Throws why there is no driver.
  static Instance create();

  Api api;
  VkInstance handle = VK_NULL_HANDLE;
  bool validates = false;                          ///< WEFT_VULKAN_VALIDATION is set, and Khronos's layer is on
  std::vector<std::string> unloaded_drivers = {};  ///< why each that is installed did not load
};

/// While it lives, collects the warnings and errors that this thread's calls give.
class DriverLog {
 public:
  DriverLog();
  DriverLog(const DriverLog&) = delete;
  DriverLog& operator=(const DriverLog&) = delete;
  ~DriverLog();

  /// Each message follows a newline.
  const std::string& text() const { return text_; }

 private:
  std::string text_;
  std::string* const outer_;
};

}  // namespace weft::runtime::vulkan
