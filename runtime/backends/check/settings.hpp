// What may follow "check:" in a device's name.
#pragma once

#include <cstdint>
#include <string_view>

namespace weft::runtime::check {

struct Settings {
  enum class Order : std::uint8_t { forward, reverse, random };

  std::uint32_t subgroup_size = 32;
  Order order = Order::forward;  ///< in which groups start, and threads take their turns
  std::uint32_t seed = 1;
};

/// Takes "subgroup=8,order=random,seed=3", in any order and with any left out. Throws if it is malformed.
Settings parse_settings(std::string_view text);

}  // namespace weft::runtime::check
