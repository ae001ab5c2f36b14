// What `__half` and `__nv_bfloat16` share.
#pragma once
#pragma GCC system_header

#include "../vector_functions.h"
#include "conversions.hpp"

#include <type_traits>

#define WEFT_JOINED(first, second) first##second
#define WEFT_JOIN(first, second) WEFT_JOINED(first, second)

namespace weft::detail::cuda {

/// Makes an inexact `float` odd, so that rounding it to a narrower type is as good as rounding once.
inline float made_odd(float toward_zero, bool is_exact) {
  return __uint_as_float(__float_as_uint(toward_zero) | (is_exact ? 0 : 1));
}

template <class T> float for_rounding(T value) {
  if constexpr (std::is_same_v<T, float> || sizeof(T) < 4) {
    return (float)value;
  } else if constexpr (std::is_floating_point_v<T>) {
    const float near = directed<rounding::rz>((float)value, value - (float)value);
    return made_odd(near, near == value || value != value);
  } else {
    const float near = from_integer<rounding::rz, float>(+value);
    return made_odd(near, (decltype(+value))near == value);
  }
}

/// The product of two 16-bit numbers is exact in a `float`.
inline float fma_rounded_to_odd(float x, float y, float z) {
#pragma clang fp contract(off)
  const float product = x * y, sum = product + z, part = sum - product;
  const float lost = (product - (sum - part)) + (z - part);
  if (!std::isfinite(sum)) return std::fma(x, y, z);
  const bool is_too_far = lost != 0 && (lost < 0) != (sum < 0);
  return made_odd(__uint_as_float(__float_as_uint(sum) - (is_too_far ? 1 : 0)), lost == 0);
}

template <rounding Mode, class Format> unsigned short narrow(float x) {
  const unsigned short nearest = Format::round(x);
  const bool goes_outward = Mode == rounding::ru ? x > 0 : Mode == rounding::rd && x < 0;
  const float own = std::fabs(Format::widen(nearest)), wanted = std::fabs(x);
  return nearest + (goes_outward ? own < wanted : -(own > wanted));
}

}  // namespace weft::detail::cuda
