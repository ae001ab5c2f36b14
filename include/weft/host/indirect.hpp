// Launches whose size an earlier command leaves in a buffer.
#pragma once

#include <weft/host/buffer.hpp>
#include <weft/host/occupancy.hpp>
#include <weft/kernel/reflection.hpp>

#include <span>
#include <utility>

namespace weft {

/// A grid whose number of groups is in a buffer. The launch reads it when the queue's earlier work has finished.
struct indirect_grid {
  std::span<const std::uint32_t> groups;  ///< The number of groups along x, or along x and y, or along all three axes.
  extent group_size;                      ///< The number of threads along each axis of a group.
  size_argument shared_bytes = 0;         ///< The size in bytes of each group's `dynamic_shared` memory.
};

namespace detail {

inline constexpr std::uint64_t max_indirect_groups = 0x7fffffff;

/// A checked copy of the program's counts, which the launch itself may therefore overwrite.
struct indirect_counts {
  std::uint32_t groups[3];
  std::size_t items;  ///< only for `for_each_indirect`
};

template <class Block> struct indirect_kernel {
  void operator()() {
    // These devices' queues run on the host, and read the counts themselves.
    if (!on(target::cpu) && !on(target::check)) builtin::loop_over_groups();
    block();
  }

  const indirect_counts* counts;  ///< The compiler and the runtime expect it at the start of the block.
  Block block;
};

template <class Block>
void submit_indirect(const queue& q, const grid& one_group, const indirect_counts* counts, const Block& block) {
  using kernel = indirect_kernel<Block>;
  const kernel arguments{counts, block};
  const abi::launch_shape shape = launch_shape_of(one_group);
  check(abi::launch_indirect(handle_of(q), builtin::kernel(&entry<kernel>, sizeof(kernel), alignof(kernel)), &shape,
                             &arguments));
}

inline void take_group_counts(std::span<const std::uint32_t> given, indirect_counts* counts) {
  *counts = {};
  const std::uint32_t x = given[0], y = given.size() > 1 ? given[1] : 1, z = given.size() > 2 ? given[2] : 1;
  if (x == 0 || y == 0 || z == 0) return;
  if (const std::uint64_t plane = std::uint64_t{x} * y; plane > max_indirect_groups || plane * z > max_indirect_groups)
    builtin::fail("an indirect launch has more than 2^31 - 1 groups", nullptr);
  *counts = {{x, y, z}, 0};
}

template <class Count> void take_item_count(const Count* given, std::uint32_t group_size, indirect_counts* counts) {
  *counts = {};
  if (std::cmp_less(*given, 0)) builtin::fail("the count of a for_each_indirect is negative", nullptr);
  const auto items = static_cast<std::size_t>(*given);
  if (items > max_indirect_groups * group_size)
    builtin::fail("the count of a for_each_indirect needs more than 2^31 - 1 groups", nullptr);
  *counts = {{static_cast<std::uint32_t>((items + group_size - 1) / group_size), 1, 1}, items};
}

template <class Block> void launch_indirect(const queue& q, const indirect_grid& launch_grid, const Block& block) {
  const std::span groups = launch_grid.groups;
  if (groups.empty() || groups.size() > 3)
    raise(errc::invalid_argument, "weft::launch_indirect: the grid's groups must be one, two or three counts");
  check(abi::check_range(handle_of(q), groups.data(), groups.size(), sizeof groups[0], "weft::launch_indirect",
                         "the number of groups"));
  buffer<indirect_counts> counts(q, 1);
  q.launch<take_group_counts>(threads(1, 1), groups, counts);
  submit_indirect(q, {1, launch_grid.group_size, launch_grid.shared_bytes}, counts.data(), block);
}

template <class Body> struct indirectly_indexed_kernel {
  void operator()() {
    builtin::independent_threads();
    if (const std::size_t index = global_id(0); index < counts->items) body(index);
  }

  const indirect_counts* counts;
  [[no_unique_address]] Body body;
};

}  // namespace detail

/// Runs the function `Kernel` on a grid whose number of groups is in a buffer, and does not wait.
template <auto Kernel, class... Arguments>
void launch_indirect(const queue& q, const indirect_grid& launch_grid, Arguments&&... arguments) {
  detail::launch_indirect(q, launch_grid, detail::bind_function<Kernel>(std::forward<Arguments>(arguments)...));
}

/// Runs a lambda or function object on a grid whose number of groups is in a buffer, and does not wait.
template <class Kernel, class... Arguments>
void launch_indirect(const queue& q, const indirect_grid& launch_grid, const Kernel& kernel, Arguments&&... arguments) {
  if constexpr (detail::is_launchable<Kernel>())
    detail::launch_indirect(q, launch_grid, detail::bind_object(kernel, std::forward<Arguments>(arguments)...));
}

/// Calls `body(i)` for each `i` below `count[0]`, as `queue::for_each` does. `count` is a buffer or slice of one
/// integer, which is read when the queue's earlier work has finished. The call does not wait.
template <contiguous_storage Count, class Body>
void for_each_indirect(const queue& q, Count&& count, const Body& body) {
  using integer = value_type_of<Count>;
  static_assert(std::is_integral_v<integer>, "weft: the count must be an integer");
  if constexpr (detail::is_launchable<Body>()) {
    const std::span<const integer> given = detail::span_of(count);
    if (given.size() != 1)
      detail::raise(errc::invalid_argument, "weft::for_each_indirect: the count must be one integer");
    detail::check(detail::abi::check_range(detail::handle_of(q), given.data(), 1, sizeof(integer),
                                           "weft::for_each_indirect", "the count"));
    using indexed = detail::indirectly_indexed_kernel<Body>;
    const std::uint32_t group_size =
        detail::occupancy_of<detail::indirect_kernel<indexed>>(q, threads(1)).group_threads;
    buffer<detail::indirect_counts> counts(q, 1);
    q.launch<detail::take_item_count<integer>>(threads(1, 1), given.data(), group_size, counts);
    detail::submit_indirect(q, threads(1, group_size), counts.data(), indexed{counts.data(), body});
  }
}

}  // namespace weft
