// What the families of language constructs call. Only the files that use a family pay for these headers.
#pragma once

#include "support.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <functional>
#include <iostream>
#include <limits>
#include <map>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <typeinfo>
#include <utility>
#include <vector>

#ifdef __SSE2__
#include <emmintrin.h>
#else
#include <arm_neon.h>
#endif

// One family is about run-time-sized arrays.
#pragma clang diagnostic ignored "-Wvla-cxx-extension"

namespace differential {

inline u32 folded(u64 value) { return u32(value) ^ u32(value >> 32) * 3; }

/// Spreads a small number over all 64 bits.
inline u64 scrambled(u64 value) {
  value = (value + 1) * 0x9e3779b97f4a7c15;
  return value ^ value >> 29;
}

/// Lets an array be copied, and made by `new`, like any other value.
template <class T> struct Box {
  T value;
};

template <class T> struct Node {
  Node* next;
  T value;
};

/// Leads to a local variable of each recursive call that has not returned.
struct Link {
  const Link* above;
  u32* value;
};

inline u32 touch_callers(const Link* link) {
  u32 sum = 0;
  for (u32 step = 0; step < 5 && link != nullptr; ++step, link = link->above) sum = sum * 3 + (*link->value)++;
  return sum;
}

/// Keeps an initialiser from being evaluated by the compiler.
template <class T> T at_run_time(const T& value) {
  const volatile bool yes = true;
  return yes ? value : T{};
}

/// A number of either sign between 2^-32 and 2^32, which uses the type's whole precision.
template <class T> T moderate(u64 bits) {
  bits = scrambled(bits);
  const u64 exponent = 1023 - 32 + (bits >> 52 & 63);
  const auto value = std::bit_cast<double>((bits & ~(u64{0x7ff} << 52)) | exponent << 52);
  if constexpr (sizeof(T) == sizeof(double)) {
    return value;
  } else {
    return T(value) + std::bit_cast<double>(scrambled(bits) >> 12 | (exponent - 50) << 52);
  }
}

/// The same value, which no compiler can fuse with the sum that it goes into.
template <class T> T uncontracted(T value, u32 zero) {
  store<u32>(bytes(&value), load<u32>(bytes(&value)) ^ zero);
  return value;
}

/// Leaves out the padding of the x87 format.
inline u64 digest(long double value) {
  const u8* const parts = bytes(&value);
  const u64 high = std::numeric_limits<long double>::digits == 64 ? load<u16>(parts + 8) : load<u64>(parts + 8);
  return load<u64>(parts) ^ high * 3;
}

#ifdef __SSE2__
using Vector = __m128i;
#else
using Vector = uint8x16_t;
#endif

/// The low half is often at the edge of a type's range, and the high half is noise.
inline Vector vector_of(u64 low, u64 high) { return std::bit_cast<Vector>(u128(scrambled(high)) << 64 | low); }

}  // namespace differential
