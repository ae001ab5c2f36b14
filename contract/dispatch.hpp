// What the Vulkan, OpenCL, Metal and ROCm variants have in common.
#pragma once

#include "contract/report.hpp"

#include <cstdint>

namespace weft::image {

/// What a kernel knows about its dispatch. A launch may be split into several dispatches, since these APIs limit a grid
/// more than Weft does.
struct DispatchContext {
  LaunchContext launch;
  std::uint32_t first_group[3];  ///< added to the API's group id
  std::uint32_t group_count[3];  ///< the number of groups in the whole launch
};

/// The most threads in a group. Compiled code relies on it, so no device may offer more, whatever its driver allows.
inline constexpr std::uint32_t max_group_threads = 1024;

/// The bytes of a group's per-subgroup arrays.
constexpr std::uint64_t subgroup_array_bytes(std::uint32_t per_subgroup, std::uint32_t threads, std::uint32_t width) {
  return std::uint64_t{per_subgroup} * ((threads + width - 1) / width);
}

/// Where an API has no addresses, each of its buffers gets a range of this size, aligned to it, from
/// `first_virtual_address` up. No host has such addresses, and a kernel finds an offset with a mask.
inline constexpr unsigned virtual_range_bits = 40;
inline constexpr std::uint64_t first_virtual_address = std::uint64_t{0x40} << 56;
/// The bits of an address, above `virtual_range_bits`, that index a device's table of ranges. The table holds the real
/// address of each range's buffer, for kernels that follow stored pointers.
inline constexpr unsigned range_index_bits = 16;

/// The start of the virtual ranges that the compiler gives a kernel's own variables and constants.
inline constexpr std::uint64_t first_object_address = std::uint64_t{0x70} << 56;

}  // namespace weft::image
