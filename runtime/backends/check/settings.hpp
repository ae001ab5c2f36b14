// What may follow "check:" in a device's name.
#pragma once

#include <cstdint>
#include <string_view>

namespace weft::runtime::check {

struct Settings {
  enum class Order : std::uint8_t { forward, reverse, random };

  std::uint32_t subgroup_size = 32;
  bool names_subgroup_size = false;
  Order order = Order::forward;  ///< the order in which groups start and threads are scheduled
  std::uint32_t seed = 1;
};

/// Parses "subgroup=8,order=random,seed=3". Each setting is optional, and their order is free. Throws if one is
/// malformed.
Settings parse_settings(std::string_view text);

}  // namespace weft::runtime::check
