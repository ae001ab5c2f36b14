// The mathematical functions that CUDA has beyond <cmath>, and its fast intrinsics.
#pragma once
#pragma GCC system_header

#include "ptx_text.hpp"

#include <math.h>
#include <weft/kernel/fast_math.hpp>

#include <cmath>

inline float min(float x, float y) { return std::fmin(x, y); }
inline float max(float x, float y) { return std::fmax(x, y); }
inline double min(double x, double y) { return std::fmin(x, y); }
inline double max(double x, double y) { return std::fmax(x, y); }
inline double min(float x, double y) { return std::fmin((double)x, y); }
inline double max(float x, double y) { return std::fmax((double)x, y); }
inline double min(double x, float y) { return std::fmin(x, (double)y); }
inline double max(double x, float y) { return std::fmax(x, (double)y); }

// glibc declares several of these names for functions that it does not export.
#define __sinf weft::fast::sin
#define __cosf weft::fast::cos
#define __tanf weft::fast::tan
#define __expf weft::fast::exp
#define __logf weft::fast::log
#define __log2f weft::fast::log2
#define __powf weft::fast::pow
#define __tanhf weft::fast::tanh
#define __exp10f weft::detail::cuda::fast_exp10
#define __log10f weft::detail::cuda::fast_log10
#define __sincosf weft::detail::cuda::fast_sincos

inline float __fdividef(float x, float y) { return weft::fast::divide(x, y); }
inline float fdividef(float x, float y) { return x / y; }
inline float __saturatef(float x) {
  WEFT_CUDA_INSTRUCTION(0, float, "cvt.sat.f32.f32 %0, %1;", x);
  return x > 0 ? (x < 1 ? x : 1) : 0;
}

namespace weft::detail::cuda {

inline float fast_exp10(float x) { return fast::exp2(x * 3.32192809F); }
inline float fast_log10(float x) { return fast::log2(x) * 0.301029996F; }
inline void fast_sincos(float x, float* sine, float* cosine) { *sine = fast::sin(x), *cosine = fast::cos(x); }

/// CUDA's rsqrtf may be 2 ULP off, which is what a GPU's instruction gives.
inline float reciprocal_root(float x) {
  if (!WEFT_CUDA_IS_NATIVE && !on(target::vulkan) && !on(target::rocm)) return 1 / std::sqrt(x);
  const bool is_denormal = std::fabs(x) < 0x1p-126F;
  const float found = fast::rsqrt(is_denormal ? x * 0x1p24F : x), scaled = is_denormal ? found * 0x1p12F : found;
  if (!on(target::vulkan)) return scaled;
  return x > 0 ? (x < HUGE_VALF ? scaled : 0) : x == 0 ? std::copysign(HUGE_VALF, x) : NAN;
}
inline double reciprocal_root(double x) {
  WEFT_CUDA_INSTRUCTION(0, double, "rsqrt.approx.f64 %0, %1;", x);
  return 1 / std::sqrt(x);
}

inline constexpr double pi = 3.141592653589793, root_two = 1.4142135623730951, two_over_root_pi = 1.1283791670955126;

/// Returns the sine of pi times `x`, a number of quarter turns later.
template <class T> T sine_of_turns(T x, int quarters) {
  const T turned = x - 2 * std::rint(x / 2), halves = std::rint(2 * turned), angle = (turned - halves / 2) * T(pi);
  if (x - x != 0) return x - x;
  const int quadrant = ((int)halves + quarters) & 3;
  const T value = quadrant % 2 == 0 ? std::sin(angle) : std::cos(angle);
  return value == 0 ? (quarters == 0 ? std::copysign(T(0), x) : 0) : quadrant < 2 ? value : -value;
}

/// Returns exp(x * x) * erfc(x), for large `x` by Laplace's continued fraction.
inline double scaled_erfc(double x) {
  if (x >= 8) {
    double fraction = x;
    for (int term = 16; term > 0; --term) fraction = x + term / (2 * fraction);
    return two_over_root_pi / 2 / fraction;
  }
  const double square = x * x;
  return x < -27 ? HUGE_VAL : std::exp(square) * (1 + std::fma(x, x, -square)) * std::erfc(x);
}

/// Solves erf(result) = x by Newton's method, for `x` within 0.5 of zero.
inline double central_erfinv(double x) {
  double root = x / two_over_root_pi * (1 + pi / 12 * x * x);
  for (int step = 0; step < 4; ++step) root -= (std::erf(root) - x) * std::exp(root * root) / two_over_root_pi;
  return root;
}

/// Solves log(erfc(result)) = log(x) by Newton's method, which then stays well scaled however small `x` is.
inline double inverse_erfc(double x) {
  if (x >= 0.5 && x <= 1.5) return central_erfinv(1 - x);
  const double tail = x < 1 ? x : 2 - x, wanted = std::log(tail);
  double root = std::sqrt(-wanted);
  for (int step = 0; step < 6 && tail > 0; ++step) {
    const double scaled = scaled_erfc(root);
    root += (std::log(scaled) - root * root - wanted) * scaled / two_over_root_pi;
  }
  return x < 1 ? root : -root;
}

inline double inverse_erf(double x) {
  return std::fabs(x) <= 0.5 ? central_erfinv(x) : std::copysign(inverse_erfc(1 - std::fabs(x)), x);
}

}  // namespace weft::detail::cuda

// These are templates, so that a program's or a C library's own function of the same name takes their place.
#define WEFT_CUDA_MATH(name, parameters, ...)                             \
  template <class T = float> T name##f parameters(float) { __VA_ARGS__; } \
  template <class T = float> T name parameters(float) { __VA_ARGS__; }    \
  template <class T = double> T name parameters(double) { __VA_ARGS__; }
#define WEFT_CUDA_OF_X(T) (T x)
#define WEFT_CUDA_OF_XY(T) (T x, T y)
#define WEFT_CUDA_OF_XYZ(T) (T x, T y, T z)
#define WEFT_CUDA_OF_XYZW(T) (T x, T y, T z, T w)

WEFT_CUDA_MATH(rsqrt, WEFT_CUDA_OF_X, return weft::detail::cuda::reciprocal_root(x))
WEFT_CUDA_MATH(rcbrt, WEFT_CUDA_OF_X, return 1 / std::cbrt(x))
WEFT_CUDA_MATH(sinpi, WEFT_CUDA_OF_X, return weft::detail::cuda::sine_of_turns(x, 0))
WEFT_CUDA_MATH(cospi, WEFT_CUDA_OF_X, return weft::detail::cuda::sine_of_turns(x, 1))
WEFT_CUDA_MATH(erfcx, WEFT_CUDA_OF_X, return (T)weft::detail::cuda::scaled_erfc(x))
WEFT_CUDA_MATH(erfinv, WEFT_CUDA_OF_X, return (T)weft::detail::cuda::inverse_erf(x))
WEFT_CUDA_MATH(erfcinv, WEFT_CUDA_OF_X, return (T)weft::detail::cuda::inverse_erfc(x))
WEFT_CUDA_MATH(normcdf, WEFT_CUDA_OF_X, return std::erfc(x * T(-weft::detail::cuda::root_two / 2)) / 2)
WEFT_CUDA_MATH(normcdfinv, WEFT_CUDA_OF_X,
               return (T)(-weft::detail::cuda::root_two * weft::detail::cuda::inverse_erfc(2.0 * x)))
WEFT_CUDA_MATH(rhypot, WEFT_CUDA_OF_XY, return 1 / std::hypot(x, y))
WEFT_CUDA_MATH(norm3d, WEFT_CUDA_OF_XYZ, return std::hypot(std::hypot(x, y), z))
WEFT_CUDA_MATH(rnorm3d, WEFT_CUDA_OF_XYZ, return 1 / std::hypot(std::hypot(x, y), z))
WEFT_CUDA_MATH(norm4d, WEFT_CUDA_OF_XYZW, return std::hypot(std::hypot(x, y), std::hypot(z, w)))
WEFT_CUDA_MATH(rnorm4d, WEFT_CUDA_OF_XYZW, return 1 / std::hypot(std::hypot(x, y), std::hypot(z, w)))
#undef WEFT_CUDA_MATH

inline float __frsqrt_rn(float x) { return (float)(1 / std::sqrt((double)x)); }
inline void sincos(float x, float* sine, float* cosine) { *sine = std::sin(x), *cosine = std::cos(x); }
template <class T> void sincospi(typename std::common_type<T>::type x, T* sine, T* cosine) {
  *sine = sinpi(x), *cosine = cospi(x);
}
inline void sincospif(float x, float* sine, float* cosine) { sincospi(x, sine, cosine); }
