// How many threads a launch has, and how they are grouped.
#pragma once

#include <weft/contract/abi.hpp>
#include <weft/host/integers.hpp>

#include <cstddef>
#include <cstdint>

namespace weft {

/// The size of a grid or a group in one to three dimensions.
struct extent {
  /// Takes sizes of any integer type, and throws if one is negative or does not fit in 32 bits. Sizes that are left out
  /// are 1.
  template <integer_like X, integer_like Y = int, integer_like Z = int>
  constexpr extent(X width, Y height = 1, Z depth = 1)
      : x(detail::checked_cast<std::uint32_t>(width, "a grid's x dimension")),
        y(detail::checked_cast<std::uint32_t>(height, "a grid's y dimension")),
        z(detail::checked_cast<std::uint32_t>(depth, "a grid's z dimension")) {}

  /// Two extents are equal if they are equal along every axis.
  friend constexpr bool operator==(const extent&, const extent&) = default;

  /// The sizes along the three axes.
  std::uint32_t x, y, z;
};

/// How many groups a launch has, how many threads each group has, and how much dynamic shared memory each group gets.
struct grid {
  /// Marks a grid that came from `threads(count)`, whose group size the runtime may still choose.
  struct thread_count {
    std::size_t value;  ///< The number of threads to cover, or 0 for any other grid.
  };

  extent groups;                   ///< The number of groups along each axis.
  extent group_size;               ///< The number of threads along each axis of a group.
  size_argument shared_bytes = 0;  ///< The size in bytes of each group's `dynamic_shared` memory.
  thread_count covers_ = {};       ///< Only `threads(count)` sets this member.
};

/// Returns a one-dimensional grid of whole groups of `group_size` threads that has at least `count` threads.
constexpr grid threads(size_argument count, size_argument group_size) {
  if (group_size == 0) detail::raise(errc::invalid_argument, "weft::threads: the group size is 0");
  const std::size_t groups = count / group_size + (count % group_size != 0 ? 1 : 0);
  return {.groups = {detail::checked_cast<std::uint32_t>(groups, "the number of groups")},
          .group_size = {std::size_t{group_size}}};
}

/// Returns a one-dimensional grid of whole groups that has at least `count` threads. The launch chooses a group size
/// that suits the kernel and the device.
constexpr grid threads(size_argument count) {
  grid covering = threads(count, 256);
  covering.covers_ = {count};
  return covering;
}

namespace detail {

constexpr abi::launch_shape launch_shape_of(const grid& launch_grid) {
  // A caller who has edited the result of `threads(n)` means the edited grid.
  const grid chosen = threads(launch_grid.covers_.value);
  const bool unedited = launch_grid.groups == chosen.groups && launch_grid.group_size == chosen.group_size;
  return {.groups = {launch_grid.groups.x, launch_grid.groups.y, launch_grid.groups.z},
          .group_size = {launch_grid.group_size.x, launch_grid.group_size.y, launch_grid.group_size.z},
          .shared_bytes = launch_grid.shared_bytes,
          .threads = unedited ? launch_grid.covers_.value : 0};
}

}  // namespace detail
}  // namespace weft
