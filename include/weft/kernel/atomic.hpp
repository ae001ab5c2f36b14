// Atomic operations on global and shared memory, and fences. Each update returns the old value.
//
//     weft::atomic_add(counter, 1);                                             // relaxed, for the whole device
//     weft::atomic_store<weft::scope::group>(flag, 1, std::memory_order::release);
//
// `std::atomic_ref` works as well, with the scope of the device.
#pragma once

#include <weft/kernel/builtins.hpp>

#include <atomic>
#include <bit>
#include <cstdint>
#include <type_traits>

namespace weft {

/// An integer or floating-point type of 4 or 8 bytes, which the atomic functions accept.
template <class T>
concept atomic_number = std::is_arithmetic_v<T> && !std::is_const_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);

/// An integer type of 4 or 8 bytes, which the bitwise atomic functions accept.
template <class T>
concept atomic_integer = atomic_number<T> && std::is_integral_v<T>;

namespace detail {

/// Returns the part of a memory order that applies to a load.
constexpr std::memory_order for_reading(std::memory_order order) {
  using enum std::memory_order;
  return order == acq_rel ? acquire : order == release ? relaxed : order;
}

/// Returns the part of a memory order that applies to a store.
constexpr std::memory_order for_writing(std::memory_order order) {
  using enum std::memory_order;
  return order == acq_rel ? release : order == acquire || order == consume ? relaxed : order;
}

}  // namespace detail

/// Orders this thread's memory accesses as `std::atomic_thread_fence` does, as seen by the threads of `Scope`.
template <scope Scope = scope::device> void fence(std::memory_order order = std::memory_order::acq_rel) {
  detail::builtin::scope_of_atomics(static_cast<std::uint32_t>(Scope));
  __atomic_thread_fence(static_cast<int>(order));
}

/// Reads `object` atomically with respect to the threads of `Scope`.
template <scope Scope = scope::device, atomic_number T>
T atomic_load(const T& object, std::memory_order order = std::memory_order::relaxed) {
  detail::builtin::scope_of_atomics(static_cast<std::uint32_t>(Scope));
  T value;
  __atomic_load(&object, &value, static_cast<int>(detail::for_reading(order)));
  return value;
}

/// Writes `value` to `object` atomically with respect to the threads of `Scope`.
template <scope Scope = scope::device, atomic_number T>
void atomic_store(T& object, std::type_identity_t<T> value, std::memory_order order = std::memory_order::relaxed) {
  detail::builtin::scope_of_atomics(static_cast<std::uint32_t>(Scope));
  __atomic_store(&object, &value, static_cast<int>(detail::for_writing(order)));
}

/// Atomically adds `value` to `object`, and returns the old value.
template <scope Scope = scope::device, atomic_number T>
T atomic_add(T& object, std::type_identity_t<T> value, std::memory_order order = std::memory_order::relaxed) {
  detail::builtin::scope_of_atomics(static_cast<std::uint32_t>(Scope));
  return __atomic_fetch_add(&object, value, static_cast<int>(order));
}

/// Atomically subtracts `value` from `object`, and returns the old value.
template <scope Scope = scope::device, atomic_number T>
T atomic_sub(T& object, std::type_identity_t<T> value, std::memory_order order = std::memory_order::relaxed) {
  detail::builtin::scope_of_atomics(static_cast<std::uint32_t>(Scope));
  return __atomic_fetch_sub(&object, value, static_cast<int>(order));
}

/// Atomically replaces `object` with the smaller of it and `value`, and returns the old value. Like `std::fmin`, it
/// prefers any number to NaN.
template <scope Scope = scope::device, atomic_number T>
T atomic_min(T& object, std::type_identity_t<T> value, std::memory_order order = std::memory_order::relaxed) {
  detail::builtin::scope_of_atomics(static_cast<std::uint32_t>(Scope));
  return __atomic_fetch_min(&object, value, static_cast<int>(order));
}

/// Atomically replaces `object` with the larger of it and `value`, and returns the old value. Like `std::fmax`, it
/// prefers any number to NaN.
template <scope Scope = scope::device, atomic_number T>
T atomic_max(T& object, std::type_identity_t<T> value, std::memory_order order = std::memory_order::relaxed) {
  detail::builtin::scope_of_atomics(static_cast<std::uint32_t>(Scope));
  return __atomic_fetch_max(&object, value, static_cast<int>(order));
}

/// Atomically replaces `object` with `object & value`, and returns the old value.
template <scope Scope = scope::device, atomic_integer T>
T atomic_and(T& object, std::type_identity_t<T> value, std::memory_order order = std::memory_order::relaxed) {
  detail::builtin::scope_of_atomics(static_cast<std::uint32_t>(Scope));
  return __atomic_fetch_and(&object, value, static_cast<int>(order));
}

/// Atomically replaces `object` with `object | value`, and returns the old value.
template <scope Scope = scope::device, atomic_integer T>
T atomic_or(T& object, std::type_identity_t<T> value, std::memory_order order = std::memory_order::relaxed) {
  detail::builtin::scope_of_atomics(static_cast<std::uint32_t>(Scope));
  return __atomic_fetch_or(&object, value, static_cast<int>(order));
}

/// Atomically replaces `object` with `object ^ value`, and returns the old value.
template <scope Scope = scope::device, atomic_integer T>
T atomic_xor(T& object, std::type_identity_t<T> value, std::memory_order order = std::memory_order::relaxed) {
  detail::builtin::scope_of_atomics(static_cast<std::uint32_t>(Scope));
  return __atomic_fetch_xor(&object, value, static_cast<int>(order));
}

/// Atomically replaces `object` with `value`, and returns the old value.
template <scope Scope = scope::device, atomic_number T>
T atomic_exchange(T& object, std::type_identity_t<T> value, std::memory_order order = std::memory_order::relaxed) {
  detail::builtin::scope_of_atomics(static_cast<std::uint32_t>(Scope));
  T old;
  __atomic_exchange(&object, &value, &old, static_cast<int>(order));
  return old;
}

/// Atomically stores `desired` if the bits of `object` are those of `expected`, and returns the old value in either
/// case.
template <scope Scope = scope::device, atomic_number T>
T atomic_compare_exchange(T& object, std::type_identity_t<T> expected, std::type_identity_t<T> desired,
                          std::memory_order order = std::memory_order::relaxed) {
  detail::builtin::scope_of_atomics(static_cast<std::uint32_t>(Scope));
  __atomic_compare_exchange(&object, &expected, &desired, false, static_cast<int>(order),
                            static_cast<int>(detail::for_reading(order)));
  return expected;
}

/// Atomically replaces the value of `object` with `update(value)`, and returns the old value. `update` is called again
/// whenever another thread has changed the object in the meantime.
template <scope Scope = scope::device, atomic_number T, class Update>
T atomic_update(T& object, Update update, std::memory_order order = std::memory_order::relaxed) {
  using bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  for (T expected = weft::atomic_load<Scope>(object);;) {
    const T seen = weft::atomic_compare_exchange<Scope>(object, expected, update(expected), order);
    if (std::bit_cast<bits>(seen) == std::bit_cast<bits>(expected)) return seen;
    expected = seen;
  }
}

}  // namespace weft
