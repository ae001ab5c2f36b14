// Where a thread is in its group, and its group in the grid.
#pragma once

#include <weft/kernel/builtins.hpp>

#include <cstddef>
#include <cstdint>

namespace weft {

/// A position or a size in three dimensions.
template <class T> struct index3 {
  /// The components along the three axes.
  T x, y, z;

  /// Two indices are equal if all their components are.
  friend constexpr bool operator==(const index3&, const index3&) = default;
};

/// Returns this thread's position in its group.
inline index3<std::uint32_t> local_id() {
  return {detail::builtin::local_id(0), detail::builtin::local_id(1), detail::builtin::local_id(2)};
}

/// Returns the position of this thread's group in the grid.
inline index3<std::uint32_t> group_id() {
  return {detail::builtin::group_id(0), detail::builtin::group_id(1), detail::builtin::group_id(2)};
}

/// Returns the number of threads along each axis of a group.
inline index3<std::uint32_t> group_size() {
  return {detail::builtin::group_size(0), detail::builtin::group_size(1), detail::builtin::group_size(2)};
}

/// Returns the number of groups along each axis of the grid.
inline index3<std::uint32_t> group_count() {
  return {detail::builtin::group_count(0), detail::builtin::group_count(1), detail::builtin::group_count(2)};
}

namespace detail {

inline std::size_t global_id(std::uint32_t axis) {
  return std::size_t{builtin::group_id(axis)} * builtin::group_size(axis) + builtin::local_id(axis);
}

inline std::size_t global_size(std::uint32_t axis) {
  return std::size_t{builtin::group_count(axis)} * builtin::group_size(axis);
}

}  // namespace detail

/// Returns this thread's position in the whole grid.
inline index3<std::size_t> global_id() { return {detail::global_id(0), detail::global_id(1), detail::global_id(2)}; }

/// Returns the number of threads along each axis of the whole grid.
inline index3<std::size_t> global_size() {
  return {detail::global_size(0), detail::global_size(1), detail::global_size(2)};
}

namespace group {

/// Returns this thread's linear index in its group, in which x varies fastest.
inline std::uint32_t rank() {
  using namespace detail;
  return (builtin::local_id(2) * builtin::group_size(1) + builtin::local_id(1)) * builtin::group_size(0) +
         builtin::local_id(0);
}

/// Returns the number of threads in a group.
inline std::uint32_t size() {
  using namespace detail;
  return builtin::group_size(0) * builtin::group_size(1) * builtin::group_size(2);
}

}  // namespace group
}  // namespace weft
