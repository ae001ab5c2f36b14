// What generated kernels call. Every function is defined for all arguments, and works on the host too.
#pragma once

#include "host_grid.hpp"

#include <bit>
#include <cassert>
#include <cstring>

namespace differential {

inline bool on_host() { return weft::on(weft::target::host); }

inline u32 thread_rank() { return on_host() ? host::rank() : weft::group::rank(); }

inline u32 group_number() {
  if (on_host()) return host::group_number();
  const auto id = weft::group_id(), count = weft::group_count();
  return (id.z * count.y + id.y) * count.x + id.x;
}

inline void barrier() { on_host() ? host::barrier() : weft::group::barrier(); }

/// One object for each `Tag`.
template <class T, int Tag> T& shared() {
  if (!on_host()) return weft::shared<T>();
  static T object;
  return object;
}

/// The values of the first `count` threads, combined.
template <class T, class Op> T combine_on_host(T value, Op op, u32 count) {
  static T values[host::max_group_threads];
  values[host::rank()] = value;
  host::barrier();
  T combined = values[0];
  for (u32 i = 1; i < count; ++i) combined = op(combined, values[i]);
  host::barrier();
  return combined;
}

template <class T, class Op> T reduce(T value, Op op) {
  return on_host() ? combine_on_host(value, op, host::group_threads()) : weft::group::reduce(value, op);
}

template <class T, class Op> T scan(T value, Op op) {
  return on_host() ? combine_on_host(value, op, host::rank() + 1) : weft::group::inclusive_scan(value, op);
}

/// Bounds the backward jumps of a function.
inline bool spend(u32& fuel) {
  if (fuel == 0) return false;
  --fuel;
  return true;
}

template <class T> constexpr bool has_sign = T(-1) < T(0);
template <class T> constexpr T top_bit = T(T(1) << (sizeof(T) * 8 - 1));

template <class T> bool can_divide(T a, T b) { return b != 0 && !(has_sign<T> && a == top_bit<T> && b == T(-1)); }
template <class T> T divide(T a, T b) { return can_divide(a, b) ? T(a / b) : a; }
template <class T> T remainder(T a, T b) { return can_divide(a, b) ? T(a % b) : b; }
template <class T> T least(T a, T b) { return b < a ? b : a; }
template <class T> T greatest(T a, T b) { return a < b ? b : a; }
template <class T> T magnitude(T a) { return a < 0 && a != top_bit<T> ? T(-a) : a; }

/// For the width that <bit> does not take.
inline u128 rotate(u128 a, u32 count) { return a << (count & 127) | a >> (-count & 127); }

/// With mixed signs the checked operations use 33 or 65 bits, whose pieces Clang 22 may compare wrongly in x86 host
/// code.
template <class T> T opaque_on_host(T value) {
  if (!on_host()) return value;
  const volatile T kept = value;
  return kept;
}

// The wrapped result, inverted if it overflowed.
template <class T, class A, class B> T checked_add(A a, B b) {
  T result;
  return opaque_on_host(__builtin_add_overflow(a, b, &result) ? T(~result) : result);
}
template <class T, class A, class B> T checked_sub(A a, B b) {
  T result;
  return opaque_on_host(__builtin_sub_overflow(a, b, &result) ? T(~result) : result);
}
template <class T, class A, class B> T checked_mul(A a, B b) {
  T result;
  return opaque_on_host(__builtin_mul_overflow(a, b, &result) ? T(~result) : result);
}

template <class T> T saturating_add(T a, T b) {
  T sum;
  if (!__builtin_add_overflow(a, b, &sum)) return sum;
  if (!has_sign<T>) return T(-1);
  return a < 0 ? top_bit<T> : T(~top_bit<T>);
}

// Any number, infinity or NaN, but nothing that a device may flush to zero.
inline float any_float(u32 bits) { return std::bit_cast<float>(bits | u32{1} << 23); }
inline double any_double(u64 bits) { return std::bit_cast<double>(bits | u64{1} << 52); }

inline u8* bytes(void* object) { return static_cast<u8*>(object); }
inline const u8* bytes(const void* object) { return static_cast<const u8*>(object); }

template <class T> T load(const u8* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T> void store(u8* to, T value) { std::memcpy(to, &value, sizeof value); }

/// `at` points to one of the elements from `base` on.
template <class T> struct Cursor {
  T* base;
  T* at;
};

template <class T> Cursor<T> cursor(T* base, u32 index) { return {base, base + index}; }

// A value as 64 bits. Each kernel adds overloads for its structures.
template <class T> u64 digest(T value) { return u64(value); }
inline u64 digest(u128 value) { return u64(value) ^ u64(value >> 64) * 3; }
inline u64 digest(i128 value) { return digest(u128(value)); }
inline u64 digest(float value) { return std::bit_cast<u32>(value); }
inline u64 digest(double value) { return std::bit_cast<u64>(value); }

template <class T, std::size_t N> u64 digest_all(const T (&values)[N]) {
  u64 sum = 0;
#pragma nounroll
  for (u32 i = 0; i < N; ++i) sum = sum * 31 + digest(values[i]);
  return sum;
}

}  // namespace differential
