// Binary searches by one thread, over indices.
#pragma once

#include <weft/algorithms/config.hpp>

namespace weft::detail::algorithms {

/// The configuration of a kernel in which each thread makes one long search. Small groups spread over the device.
constexpr tile_config searching_config(tier kind) {
  return {.tier = kind, .threads = kind == tier::large || kind == tier::small ? 64U : 1U};
}

/// Returns the first index from `low` up to `high` for which `is_before` is false, or `high`.
template <class Index, class IsBefore>
Index partition_point(std::type_identity_t<Index> low, Index high, const IsBefore& is_before) {
  while (low < high) {
    const Index middle = low + (high - low) / 2;
    if (is_before(middle)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

template <class Index, class IsBefore> Index partition_point(Index count, const IsBefore& is_before) {
  return partition_point(0, count, is_before);
}

/// Returns what `partition_point` does after half as many waits for memory, by testing three indices at once.
template <class Index, class IsBefore> Index wide_partition_point(Index low, Index high, const IsBefore& is_before) {
  while (high - low >= 4) {
    const Index quarter = (high - low) / 4;
    uint32_t passed = 0;
#pragma unroll
    for (uint32_t i = 1; i < 4; ++i) passed += is_before(low + i * quarter) ? 1 : 0;
    if (passed != 3) high = low + (passed + 1) * quarter;
    if (passed != 0) low += passed * quarter + 1;
  }
  return partition_point(low, high, is_before);
}

/// Returns what `partition_point` does, in a time that depends on the result rather than on `count`.
template <class Index, class IsBefore> Index gallop(Index count, const IsBefore& is_before) {
  Index low = 0, probe = 0;
  for (; probe < count && is_before(probe); probe = 2 * probe + 1) low = probe + 1;
  return partition_point(low, min_of(probe, count), is_before);
}

}  // namespace weft::detail::algorithms
