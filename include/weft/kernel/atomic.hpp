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

template <class T>
concept atomic_number = std::is_arithmetic_v<T> && !std::is_const_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);

template <class T>
concept atomic_integer = atomic_number<T> && std::is_integral_v<T>;

namespace detail {

/// What is left of an order when nothing is written.
constexpr std::memory_order for_reading(std::memory_order order) {
  using enum std::memory_order;
  return order == acq_rel ? acquire : order == release ? relaxed : order;
}

constexpr std::memory_order for_writing(std::memory_order order) {
  using enum std::memory_order;
  return order == acq_rel ? release : order == acquire || order == consume ? relaxed : order;
}

}  // namespace detail

/// Orders this thread's accesses around it, as `std::atomic_thread_fence` does, for the threads of a scope.
template <scope Scope = scope::device> void fence(std::memory_order order = std::memory_order::acq_rel) {
  detail::builtin::scope_of_atomics(static_cast<std::uint32_t>(Scope));
  __atomic_thread_fence(static_cast<int>(order));
}

template <scope Scope = scope::device, atomic_number T>
T atomic_load(const T& object, std::memory_order order = std::memory_order::relaxed) {
  detail::builtin::scope_of_atomics(static_cast<std::uint32_t>(Scope));
  T value;
  __atomic_load(&object, &value, static_cast<int>(detail::for_reading(order)));
  return value;
}

template <scope Scope = scope::device, atomic_number T>
void atomic_store(T& object, std::type_identity_t<T> value, std::memory_order order = std::memory_order::relaxed) {
  detail::builtin::scope_of_atomics(static_cast<std::uint32_t>(Scope));
  __atomic_store(&object, &value, static_cast<int>(detail::for_writing(order)));
}

#define WEFT_ATOMIC_UPDATE(operation, Operand)                                  \
  template <scope Scope = scope::device, Operand T>                             \
  T atomic_##operation(T& object, std::type_identity_t<T> value,                \
                       std::memory_order order = std::memory_order::relaxed) {  \
    detail::builtin::scope_of_atomics(static_cast<std::uint32_t>(Scope));       \
    return __atomic_fetch_##operation(&object, value, static_cast<int>(order)); \
  }

WEFT_ATOMIC_UPDATE(add, atomic_number)
WEFT_ATOMIC_UPDATE(sub, atomic_number)
// Like std::fmin and std::fmax, these two prefer any number to NaN.
WEFT_ATOMIC_UPDATE(min, atomic_number)
WEFT_ATOMIC_UPDATE(max, atomic_number)
WEFT_ATOMIC_UPDATE(and, atomic_integer)
WEFT_ATOMIC_UPDATE(or, atomic_integer)
WEFT_ATOMIC_UPDATE(xor, atomic_integer)
#undef WEFT_ATOMIC_UPDATE

template <scope Scope = scope::device, atomic_number T>
T atomic_exchange(T& object, std::type_identity_t<T> value, std::memory_order order = std::memory_order::relaxed) {
  detail::builtin::scope_of_atomics(static_cast<std::uint32_t>(Scope));
  T old;
  __atomic_exchange(&object, &value, &old, static_cast<int>(order));
  return old;
}

/// Stores `desired` if the object's bits are those of `expected`.
template <scope Scope = scope::device, atomic_number T>
T atomic_compare_exchange(T& object, std::type_identity_t<T> expected, std::type_identity_t<T> desired,
                          std::memory_order order = std::memory_order::relaxed) {
  detail::builtin::scope_of_atomics(static_cast<std::uint32_t>(Scope));
  __atomic_compare_exchange(&object, &expected, &desired, false, static_cast<int>(order),
                            static_cast<int>(detail::for_reading(order)));
  return expected;
}

/// Replaces the value with `update(value)`, which is called again whenever another thread came between.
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
