// Relaxed atomic operations on global and shared memory. Each returns the old value.
//
// `std::atomic_ref` works as well, and gives the other memory orders.
#pragma once

#include <type_traits>

namespace weft {
namespace detail {

template <class T>
concept atomic_number = std::is_arithmetic_v<T> && !std::is_const_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);

template <class T>
concept atomic_integer = atomic_number<T> && std::is_integral_v<T>;

}  // namespace detail

template <detail::atomic_number T> T atomic_add(T& object, std::type_identity_t<T> value) {
  return __atomic_fetch_add(&object, value, __ATOMIC_RELAXED);
}

template <detail::atomic_integer T> T atomic_sub(T& object, std::type_identity_t<T> value) {
  return __atomic_fetch_sub(&object, value, __ATOMIC_RELAXED);
}

template <detail::atomic_integer T> T atomic_min(T& object, std::type_identity_t<T> value) {
  return __atomic_fetch_min(&object, value, __ATOMIC_RELAXED);
}

template <detail::atomic_integer T> T atomic_max(T& object, std::type_identity_t<T> value) {
  return __atomic_fetch_max(&object, value, __ATOMIC_RELAXED);
}

template <detail::atomic_integer T> T atomic_and(T& object, std::type_identity_t<T> value) {
  return __atomic_fetch_and(&object, value, __ATOMIC_RELAXED);
}

template <detail::atomic_integer T> T atomic_or(T& object, std::type_identity_t<T> value) {
  return __atomic_fetch_or(&object, value, __ATOMIC_RELAXED);
}

template <detail::atomic_integer T> T atomic_xor(T& object, std::type_identity_t<T> value) {
  return __atomic_fetch_xor(&object, value, __ATOMIC_RELAXED);
}

template <detail::atomic_number T> T atomic_exchange(T& object, std::type_identity_t<T> value) {
  T old;
  __atomic_exchange(&object, &value, &old, __ATOMIC_RELAXED);
  return old;
}

/// Stores `desired` if the object's bits are those of `expected`.
template <detail::atomic_number T>
T atomic_compare_exchange(T& object, std::type_identity_t<T> expected, std::type_identity_t<T> desired) {
  __atomic_compare_exchange(&object, &expected, &desired, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
}

}  // namespace weft
