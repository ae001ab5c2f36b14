// Some tests must know whether Khronos's layer stands between Weft and the driver.
#pragma once

#include <cstdlib>

namespace weft_test {

inline bool vulkan_validates() {
  const char* const setting = std::getenv("WEFT_VULKAN_VALIDATION");
  return setting != nullptr && *setting != '\0' && *setting != '0';
}

}  // namespace weft_test
