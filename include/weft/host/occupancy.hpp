// Asks how a launch would fill a device, without running it.
#pragma once

#include <weft/host/queue.hpp>

namespace weft {
namespace detail {

template <class Block> occupancy occupancy_of(const queue& q, const grid& launch_grid) {
  const abi::launch_shape asked = launch_shape_of(launch_grid);
  occupancy found{};
  check(abi::occupancy_of(handle_of(q), builtin::kernel(&entry<Block>, sizeof(Block), alignof(Block)), &asked, &found));
  return found;
}

}  // namespace detail

/// Returns how a launch of the function `Kernel` on this grid would fill the queue's device, without running it. Throws
/// if such a launch would throw.
template <auto Kernel> occupancy occupancy_of(const queue& q, const grid& launch_grid) {
  return detail::occupancy_of<detail::block_of_function<Kernel>>(q, launch_grid);
}

/// Returns how a launch of a lambda or function object on this grid would fill the queue's device, without running it.
/// Throws if such a launch would throw. The kernel must have no `auto` parameters.
template <class Kernel> occupancy occupancy_of(const queue& q, const grid& launch_grid, const Kernel& /*kernel*/) {
  static_assert(detail::is_launchable<Kernel>());
  return detail::occupancy_of<detail::block_of_object<Kernel>>(q, launch_grid);
}

}  // namespace weft
