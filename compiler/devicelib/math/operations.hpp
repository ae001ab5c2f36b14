// What the mathematics is written with. Each function here serves `float` and `double`, and no `float` needs a
// `double`.
#pragma once

#include "compiler/devicelib/math/float_format.hpp"

#include <cmath>

// The compiler makes each of these the device's own operation, where that is as good as its comment says.
extern "C" {
/// A multiply-add that may round twice.
[[gnu::const]] float optional_fmaf(float a, float b, float c) noexcept;
[[gnu::const]] double optional_fma(double a, double b, double c) noexcept;
/// A multiply-add that keeps the whole product, but may be off in the last bit.
[[gnu::const]] float nearly_exact_fmaf(float a, float b, float c) noexcept;
[[gnu::const]] double nearly_exact_fma(double a, double b, double c) noexcept;
/// Division and square root within 2.5 and 3 ULP of a float, in either type. A divisor above 2^126 may give zero, and a
/// denormal one infinity.
[[gnu::const]] float loose_dividef(float a, float b) noexcept;
[[gnu::const]] double loose_divide(double a, double b) noexcept;
[[gnu::const]] float loose_sqrtf(float x) noexcept;
[[gnu::const]] double loose_sqrt(double x) noexcept;
/// 1 / sqrt(x) within 2 ULP.
[[gnu::const]] float approximate_rsqrtf(float x) noexcept;
/// Whether the device has NVIDIA's special-function unit, whose estimates are known bit for bit.
[[gnu::const]] bool has_nvidia_estimates() noexcept;
/// 2^x within 2 ULP, and log2(x) within 2 ULP or 2^-22. Both take denormals for zero, and only that unit has them.
[[gnu::const]] float approximate_exp2f(float x) noexcept;
[[gnu::const]] float approximate_log2f(float x) noexcept;
}

inline float mad(float a, float b, float c) { return optional_fmaf(a, b, c); }
inline double mad(double a, double b, double c) { return optional_fma(a, b, c); }
inline float fused(float a, float b, float c) { return nearly_exact_fmaf(a, b, c); }
inline double fused(double a, double b, double c) { return nearly_exact_fma(a, b, c); }
/// A quotient within 2.5 ULP of its type.
inline float divide(float a, float b) { return loose_dividef(a, b); }
inline double divide(double a, double b) { return a / b; }

/// 1 / x within 2.5 ULP of its type, for an x in the range of a normal float. A larger one may give zero, or NaN if it
/// is infinite.
inline float reciprocal_of(float x) { return loose_dividef(1, x); }
inline double reciprocal_of(double x) {
  const double estimate = loose_divide(1, x), error = mad(-x, estimate, 1);
  return mad(mad(error, error, error), estimate, estimate);
}

template <class Real> inline constexpr Real infinity = std::numeric_limits<Real>::infinity();
template <class Real> inline constexpr Real not_a_number = std::numeric_limits<Real>::quiet_NaN();

/// Returns `single` if `Real` is `float`, and `twice` if it is `double`.
template <class Real> consteval Real either(float single, double twice) {
  return sizeof(Real) == sizeof(float) ? static_cast<Real>(single) : static_cast<Real>(twice);
}

/// Evaluates a polynomial by Horner's rule. The coefficients start with the constant term.
template <class Real, class... Rest> Real horner(Real x, Real first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return first;
  } else {
    return mad(horner(x, rest...), x, first);
  }
}

/// A number with twice the digits.
template <class Real> struct Pair {
  Real high, low;

  Real rounded() const { return high + low; }
};

template <class Real> Pair<Real> exact_product(Real a, Real b) {
  const Real high = a * b;
  return {high, fused(a, b, -high)};
}

/// Returns a sum and its rounding error (Fast2Sum). `larger` must be zero, or no smaller in magnitude.
template <class Real> Pair<Real> exact_sum(Real larger, Real smaller) {
  const Real high = larger + smaller;
  return {high, (larger - high) + smaller};
}

template <class Real> Pair<Real> operator*(Pair<Real> a, Pair<Real> b) {
  const auto [high, low] = exact_product(a.high, b.high);
  return {high, mad(a.high, b.low, mad(a.low, b.high, low))};
}

template <class Real> struct Whole {
  Real real;
  std::int32_t integer;
};

/// The whole number nearest to a * b, if that is below 2^22.
template <class Real> Whole<Real> nearest_whole(Real a, Real b) {
  // Adding this rounds to an integer, and leaves it in the low bits.
  constexpr Real rounder = either<Real>(0x1.8p23F, 0x1.8p52);
  const Real rounded = mad(a, b, rounder);
  return {rounded - rounder,
          static_cast<std::int32_t>(Format<Real>::bits_of(rounded) - Format<Real>::bits_of(rounder))};
}

/// Returns 2^exponent, which must be a normal number.
template <class Real> Real power_of_two(std::int32_t exponent) {
  using F = Format<Real>;
  return F::from_bits(typename F::Bits{static_cast<std::uint32_t>(exponent) + F::bias} << (F::digits - 1));
}

/// Defines the C library's two functions of that name, from a template.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define WEFT_UNARY(name, function)                                   \
  extern "C" float weft_c_##name##f(float x) { return function(x); } \
  extern "C" double weft_c_##name(double x) { return function(x); }
#define WEFT_BINARY(name, function)                                              \
  extern "C" float weft_c_##name##f(float x, float y) { return function(x, y); } \
  extern "C" double weft_c_##name(double x, double y) { return function(x, y); }
// NOLINTEND(bugprone-macro-parentheses)
