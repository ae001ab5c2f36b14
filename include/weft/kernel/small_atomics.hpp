// Atomic operations on `half` and `bfloat16`, and on pairs of them. Each is relaxed, and returns the old value.
#pragma once

#include <weft/kernel/assembly.hpp>
#include <weft/kernel/atomic.hpp>
#include <weft/kernel/reflection.hpp>
#include <weft/kernel/small_float.hpp>
#include <weft/kernel/vec.hpp>

namespace weft {

/// `half`, `bfloat16`, or a `vec` of two of either.
template <class T>
concept small_atomic = std::is_same_v<T, half> || std::is_same_v<T, bfloat16> || std::is_same_v<T, vec<half, 2>> ||
                       std::is_same_v<T, vec<bfloat16, 2>>;

namespace detail {

template <class T> using atomic_bits = std::conditional_t<sizeof(T) == 2, std::uint16_t, std::uint32_t>;

}  // namespace detail

/// Atomically replaces the value of `object` with `update(value)`.
template <scope Scope = scope::device, small_atomic T, class Update> T atomic_update(T& object, Update update) {
  using bits = detail::atomic_bits<T>;
  detail::builtin::scope_of_atomics(static_cast<std::uint32_t>(Scope));
  bits* const word = reinterpret_cast<bits*>(&object);
  bits seen = __atomic_load_n(word, __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(word, &seen, std::bit_cast<bits>(T(update(std::bit_cast<T>(seen)))), false,
                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
  return std::bit_cast<T>(seen);
}

/// Atomically adds `value` to `object`. The two numbers of a pair may change one after the other.
template <scope Scope = scope::device, small_atomic T> T atomic_add(T& object, std::type_identity_t<T> value) {
  constexpr bool is_pair = sizeof(T) == 4, is_half = std::is_same_v<T, half> || std::is_same_v<T, vec<half, 2>>;
  if (Scope == scope::system || !on(target::cuda, is_half ? 700 : 900))
    return weft::atomic_update<Scope>(object, [value](T old) { return old + value; });
  detail::atomic_bits<T> old = 0;
  assembly<target::cuda>(
      is_half ? (is_pair ? "atom.add.noftz.f16x2 %0, [%1], %2;" : "atom.add.noftz.f16 %0, [%1], %2;")
              : (is_pair ? "atom.add.noftz.bf16x2 %0, [%1], %2;" : "atom.add.noftz.bf16 %0, [%1], %2;"),
      is_pair ? "=r,l,r,memory" : "=h,l,h,memory", old, &object, std::bit_cast<detail::atomic_bits<T>>(value));
  return std::bit_cast<T>(old);
}

}  // namespace weft
