// Launches whose groups all run at the same time, and so can wait for each other.
#pragma once

#include <weft/host/buffer.hpp>
#include <weft/kernel/whole_grid.hpp>

#include <utility>

namespace weft {
namespace detail {

template <class Block> abi::kernel* cooperative_code() {
  using kernel = cooperative_kernel<Block>;
  return builtin::kernel(&entry<kernel>, sizeof(kernel), alignof(kernel));
}

/// `bind_to(whole_grid)` returns the kernel with its arguments.
template <class Bind> void launch_cooperative(const queue& q, const grid& launch_grid, const Bind& bind_to) {
  using block = decltype(bind_to(std::declval<whole_grid>()));
  buffer<grid_barrier> state(q, 1);
  const cooperative_kernel<block> arguments{state.data(), bind_to(cooperative_kernel<block>::grid_over(state.data()))};
  const abi::launch_shape shape = launch_shape_of(launch_grid);
  q.fill(state, {});
  check(abi::launch_cooperative(handle_of(q), cooperative_code<block>(), &shape, &arguments));
}

template <class Block> std::uint32_t max_cooperative_groups(const queue& q, const grid& one_group) {
  const abi::launch_shape shape = launch_shape_of(one_group);
  std::uint32_t groups = 0;
  check(abi::max_cooperative_groups(handle_of(q), cooperative_code<Block>(), &shape, &groups));
  return groups;
}

}  // namespace detail

/// Runs the function `Kernel` on a grid whose groups all run at the same time, and does not wait. The kernel gets a
/// `whole_grid` in front of the arguments. Throws if the grid has more than `max_cooperative_groups`.
template <auto Kernel, class... Arguments>
void launch_cooperative(const queue& q, const grid& launch_grid, Arguments&&... arguments) {
  detail::launch_cooperative(q, launch_grid, [&](whole_grid all) {
    return detail::bind_function<Kernel>(all, std::forward<Arguments>(arguments)...);
  });
}

/// Runs a lambda or function object on a grid whose groups all run at the same time, and does not wait. The kernel gets
/// a `whole_grid` in front of the arguments. Throws if the grid has more than `max_cooperative_groups`.
template <class Kernel, class... Arguments>
void launch_cooperative(const queue& q, const grid& launch_grid, const Kernel& kernel, Arguments&&... arguments) {
  if constexpr (detail::is_launchable<Kernel>())
    detail::launch_cooperative(q, launch_grid, [&](whole_grid all) {
      return detail::bind_object(kernel, all, std::forward<Arguments>(arguments)...);
    });
}

/// Returns how many groups of this size a cooperative launch of the function `Kernel` can have on the queue's device.
template <auto Kernel>
std::uint32_t max_cooperative_groups(const queue& q, extent group_size, size_argument shared_bytes = 0) {
  return detail::max_cooperative_groups<detail::block_of_function<Kernel>>(q, {1, group_size, shared_bytes});
}

/// Returns how many groups of this size a cooperative launch of a lambda or function object can have on the queue's
/// device. The kernel must have no `auto` parameters.
template <class Kernel>
std::uint32_t max_cooperative_groups(const queue& q, const Kernel& /*kernel*/, extent group_size,
                                     size_argument shared_bytes = 0) {
  static_assert(detail::is_launchable<Kernel>());
  return detail::max_cooperative_groups<detail::block_of_object<Kernel>>(q, {1, group_size, shared_bytes});
}

}  // namespace weft
