// Floating-point code that means the same under any of the user's flags, such as -ffast-math.
//
// With -ffinite-math-only, Clang assumes that no parameter, function result or `?:` result of a floating type is NaN or
// infinite, whatever the pragmas say. Such values are therefore passed by reference or as bits.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

// These macros go at the start of a block. WEFT_PRECISE_MATH makes the block's arithmetic follow IEEE 754, and
// WEFT_ORDERED_MATH only forbids reassociation.
#ifdef __clang__
#define WEFT_PRECISE_MATH _Pragma("float_control(precise, on)") _Pragma("clang fp contract(off)")
#define WEFT_ORDERED_MATH _Pragma("clang fp reassociate(off)")
#else
#define WEFT_PRECISE_MATH
#define WEFT_ORDERED_MATH
#endif

namespace weft::detail {

template <std::size_t Bytes>
using unsigned_of = std::conditional_t<
    Bytes == 1, std::uint8_t,
    std::conditional_t<Bytes == 2, std::uint16_t, std::conditional_t<Bytes == 4, std::uint32_t, std::uint64_t>>>;

/// The encoding of a `float`, a `double` or a small float.
template <class T> struct float_bits {
  using word = unsigned_of<sizeof(T)>;

  static constexpr word sign = word{1} << (8 * sizeof(T) - 1);
  static constexpr word max_finite = std::bit_cast<word>(std::numeric_limits<T>::max());
  /// The greatest magnitude that is not NaN: infinity, if the type has one.
  static constexpr word max_number = max_finite + (std::numeric_limits<T>::has_infinity ? 1 : 0);

  static constexpr word magnitude(const T& value) { return std::bit_cast<word>(value) & (sign - 1); }
};

template <class T> constexpr bool is_nan(const T& value) {
  WEFT_PRECISE_MATH
  if constexpr (sizeof(T) <= 8) {
    return float_bits<T>::magnitude(value) > float_bits<T>::max_number;
  } else {
    return __builtin_isnan(value) != 0;
  }
}

template <class T> constexpr bool is_finite(const T& value) {
  WEFT_PRECISE_MATH
  if constexpr (sizeof(T) <= 8) {
    return float_bits<T>::magnitude(value) <= float_bits<T>::max_finite;
  } else {
    return __builtin_isfinite(value) != 0;
  }
}

template <class T> constexpr bool has_sign_bit(const T& value) {
  if constexpr (sizeof(T) <= 8) {
    return std::bit_cast<unsigned_of<sizeof(T)>>(value) >= float_bits<T>::sign;
  } else {
    return __builtin_signbit(value) != 0;
  }
}

}  // namespace weft::detail
