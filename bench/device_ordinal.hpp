// Tells another API which device Weft is using.
#pragma once

#include <weft/weft.hpp>

#include <string>

namespace bench {

/// 1 for "cuda:1", and 0 for a name without a number.
inline int device_ordinal(const weft::device& device) {
  const std::string name = device.name();
  const std::size_t colon = name.find(':');
  return colon == std::string::npos ? 0 : std::stoi(name.substr(colon + 1));
}

}  // namespace bench
