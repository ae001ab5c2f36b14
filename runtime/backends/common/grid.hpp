// Splits a grid into dispatches that are within every driver's limits.
#pragma once

#include "runtime/core/message.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

namespace weft::runtime {

using Extent = std::array<std::uint32_t, 3>;

/// Returns the maximum number of groups per dispatch along each axis.
constexpr Extent dispatch_extent(const Extent& groups, const Extent& group_size, std::uint32_t address_bits) {
  // HIP has these limits along y and z. So does NVIDIA's OpenCL, which has no query for them.
  constexpr Extent max_groups = {INT32_MAX, 65'535, 65'535};
  // Drivers count a dispatch's groups in 32 bits, and its threads in a size_t.
  std::uint32_t room = INT32_MAX / (address_bits < 64 ? group_size[0] * group_size[1] * group_size[2] : 1);
  Extent extent = {};
  for (int axis = 0; axis < 3; ++axis) {
    extent[axis] = std::min({groups[axis], max_groups[axis], INT32_MAX / group_size[axis], room});
    room /= extent[axis];
  }
  return extent;
}

/// Throws if a grid needs several dispatches, since a foreign kernel cannot be told a dispatch's offset in the grid.
inline void require_one_dispatch(const std::string& kernel, const Extent& groups, const Extent& max_extent) {
  if (groups[0] > max_extent[0] || groups[1] > max_extent[1] || groups[2] > max_extent[2])
    fail(errc::invalid_argument, "cannot launch foreign kernel ", kernel, ": the grid has ", groups,
         " groups, and its driver takes ", max_extent);
}

/// Calls `dispatch(first_group, group_count)` for each dispatch of a grid. No axis may have more than 2^31 - 1 groups.
template <class Dispatch>
void for_each_dispatch(const Extent& groups, const Extent& max_extent, const Dispatch& dispatch) {
  for (std::uint32_t z = 0; z < groups[2]; z += max_extent[2])
    for (std::uint32_t y = 0; y < groups[1]; y += max_extent[1])
      for (std::uint32_t x = 0; x < groups[0]; x += max_extent[0])
        dispatch(Extent{x, y, z}, Extent{std::min(max_extent[0], groups[0] - x), std::min(max_extent[1], groups[1] - y),
                                         std::min(max_extent[2], groups[2] - z)});
}

}  // namespace weft::runtime
