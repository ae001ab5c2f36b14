// Approximations that most GPUs compute in an instruction or two. Elsewhere they are <cmath>'s functions.
//
// Results are unspecified for NaN, infinities and denormals. docs/reference/mathematics.md has the error bounds.
#pragma once

#include <weft/kernel/builtins.hpp>

namespace weft::fast {

/// Approximates the sine of `x`, which is in radians.
inline float sin(float x) {
  detail::builtin::approximate();
  return __builtin_sinf(x);
}

/// Approximates the cosine of `x`, which is in radians.
inline float cos(float x) {
  detail::builtin::approximate();
  return __builtin_cosf(x);
}

/// Approximates e to the power of `x`.
inline float exp(float x) {
  detail::builtin::approximate();
  return __builtin_expf(x);
}

/// Approximates 2 to the power of `x`.
inline float exp2(float x) {
  detail::builtin::approximate();
  return __builtin_exp2f(x);
}

/// Approximates the natural logarithm of `x`.
inline float log(float x) {
  detail::builtin::approximate();
  return __builtin_logf(x);
}

/// Approximates the base-2 logarithm of `x`.
inline float log2(float x) {
  detail::builtin::approximate();
  return __builtin_log2f(x);
}

/// Approximates the square root of `x`.
inline float sqrt(float x) {
  detail::builtin::approximate();
  return __builtin_sqrtf(x);
}

/// Approximates `x / y`.
inline float divide(float x, float y) {
  detail::builtin::approximate();
  return x / y;
}

/// Approximates the reciprocal of the square root of `x`.
inline float rsqrt(float x) {
  detail::builtin::approximate();
  return 1 / __builtin_sqrtf(x);
}

/// Approximates the tangent of `x`, which is in radians.
inline float tan(float x) { return divide(sin(x), cos(x)); }

/// Approximates `x` to the power of `y`, for a positive `x`.
inline float pow(float x, float y) { return exp2(y * log2(x)); }

/// Approximates the hyperbolic tangent of `x`.
inline float tanh(float x) {
  constexpr float twice_log2e = 2.88539008F;
  // Clamp `x` so that the power cannot overflow. The result is already 1 at that point.
  return 1 - divide(2, exp2(twice_log2e * (x < 10 ? x : 10)) + 1);
}

}  // namespace weft::fast
