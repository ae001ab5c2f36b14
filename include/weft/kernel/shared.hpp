// Memory that the threads of a group share. It is uninitialised, and no constructor runs.
#pragma once

#include <weft/kernel/builtins.hpp>

#include <span>
#include <type_traits>

namespace weft {

/// Returns an uninitialised object in the group's shared memory. Each call site has one object for each group, like a
/// static variable.
template <class T> T& shared() {
  static_assert(std::is_trivially_destructible_v<T>, "weft: a shared object must be trivially destructible");
  static_assert(alignof(T) <= 1024, "weft: a shared object's alignment is at most 1024 bytes");
  return *static_cast<T*>(detail::builtin::shared(sizeof(T), alignof(T), false));
}

/// Returns the group's dynamic shared memory, whose size is the grid's `shared_bytes`. All calls return the same
/// memory.
template <class T> std::span<T> dynamic_shared() {
  static_assert(alignof(T) <= 128, "weft: dynamic shared memory is aligned to 128 bytes");
  return {static_cast<T*>(detail::builtin::dynamic_shared()), detail::builtin::dynamic_shared_bytes() / sizeof(T)};
}

namespace detail {

/// Returns a shared array for this call site, with one element for each subgroup of the group.
template <class T> T* shared_per_subgroup() { return static_cast<T*>(builtin::shared(sizeof(T), alignof(T), true)); }

}  // namespace detail
}  // namespace weft
