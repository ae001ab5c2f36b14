// Builds error messages, and keeps that code off the hot paths.
#pragma once

#include <weft/contract/error.hpp>

#include <array>
#include <cstdint>
#include <string>
#include <type_traits>

namespace weft::runtime {

/// Concatenates strings, integers and three-dimensional sizes.
template <class... Parts> std::string concat(const Parts&... parts) {
  std::string text;
  const auto append = [&]<class Part>(const Part& part) {
    if constexpr (std::is_integral_v<Part>) {
      text += std::to_string(part);
    } else if constexpr (std::is_same_v<Part, std::array<std::uint32_t, 3>>) {
      text += std::to_string(part[0]) + " x " + std::to_string(part[1]) + " x " + std::to_string(part[2]);
    } else {
      text += part;
    }
  };
  (append(parts), ...);
  return text;
}

template <class... Parts> [[noreturn, gnu::cold, gnu::noinline]] void fail(errc code, const Parts&... parts) {
  throw error(code, concat(parts...));
}

}  // namespace weft::runtime
