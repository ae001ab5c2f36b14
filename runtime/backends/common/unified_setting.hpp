// WEFT_UNIFIED_MEMORY, which says where a GPU with memory of its own keeps unified memory.
#pragma once

#include "runtime/core/message.hpp"

#include <cstdlib>

namespace weft::runtime {

enum class UnifiedSetting : std::uint8_t {
  automatic,  ///< in memory that the driver moves, or else in the host's
  host,
  device,  ///< as `automatic`, but where nothing moves, large arrays stay on the device
};

/// Throws if the variable has an unknown value.
inline UnifiedSetting unified_setting() {
  const char* const value = std::getenv("WEFT_UNIFIED_MEMORY");
  const std::string_view name = value != nullptr ? value : "";
  if (name.empty()) return UnifiedSetting::automatic;
  if (name == "host") return UnifiedSetting::host;
  if (name == "device") return UnifiedSetting::device;
  fail(errc::invalid_argument, "WEFT_UNIFIED_MEMORY is '", name, "', but must be host, device or empty");
}

}  // namespace weft::runtime
