// Approximations that most GPUs compute in an instruction or two. Elsewhere they are <cmath>'s functions.
//
// Results are unspecified for NaN, infinities and denormals. docs/mathematics.md has the error bounds.
#pragma once

#include <weft/kernel/builtins.hpp>

namespace weft::fast {

#define WEFT_APPROXIMATION(name)    \
  inline float name(float x) {      \
    detail::builtin::approximate(); \
    return __builtin_##name##f(x);  \
  }

WEFT_APPROXIMATION(sin)
WEFT_APPROXIMATION(cos)
WEFT_APPROXIMATION(exp)
WEFT_APPROXIMATION(exp2)
WEFT_APPROXIMATION(log)
WEFT_APPROXIMATION(log2)
WEFT_APPROXIMATION(sqrt)
#undef WEFT_APPROXIMATION

inline float divide(float x, float y) {
  detail::builtin::approximate();
  return x / y;
}

inline float rsqrt(float x) {
  detail::builtin::approximate();
  return 1 / __builtin_sqrtf(x);
}

inline float tan(float x) { return divide(sin(x), cos(x)); }

/// For a positive `x`.
inline float pow(float x, float y) { return exp2(y * log2(x)); }

inline float tanh(float x) {
  constexpr float twice_log2e = 2.88539008F;
  // The result is 1 long before the power overflows.
  return 1 - divide(2, exp2(twice_log2e * (x < 10 ? x : 10)) + 1);
}

}  // namespace weft::fast
