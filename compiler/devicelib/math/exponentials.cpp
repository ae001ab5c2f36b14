// Exponentials, and the hyperbolic functions.
#include "compiler/devicelib/math/exponentials.hpp"

namespace {

using std::copysign;
using std::fabs;

float power_of_e(float x) {
  if (!has_nvidia_estimates()) return exponential(x);
  // e^x = 2^n * 2^(x log2 e - n), where n is the nearest integer that a float's exponent can hold. The second factor
  // carries overflow, underflow and NaN.
  constexpr float high = std::numbers::log2e_v<float>, low = std::numbers::log2e - high;
  // Adding this rounds to an integer, and leaves it in the low bits with the exponent's bias.
  constexpr float rounder = 0x1.8p23F + 127;
  const float rounded = std::fmin(std::fmax(mad(x, high, rounder), rounder - 126), rounder + 127);
  return approximate_exp2f(mad(x, low, mad(x, high, rounder - rounded))) *
         Format<float>::from_bits(Format<float>::bits_of(rounded) << 23);
}

double power_of_e(double x) { return exponential(x); }

template <class Real> Real power_of_2(Real x) {
  if constexpr (sizeof(Real) == sizeof(float)) {
    if (has_nvidia_estimates()) {
      const bool is_denormal = x < -126;
      const float estimate = approximate_exp2f(is_denormal ? x / 2 : x);
      return is_denormal ? estimate * estimate : estimate;
    }
  }
  constexpr Real least = either<Real>(-151, -1076), most = either<Real>(129, 1025);
  const bool vanishes = x < least;
  x = vanishes ? 0 : x > most ? most : x;
  const auto [twos, exponent] = nearest_whole(x, Real{1});
  const Real r = (x - twos) * std::numbers::ln2_v<Real>;
  const Real result = scale(1 + mad(r * r, exp_tail(r), r), exponent);
  return vanishes ? 0 : result;
}

template <class Real> Real power_of_10(Real x) {
  constexpr Pair<Real> ln10 = {std::numbers::ln10_v<Real>, either<Real>(-0x1.12aabap-25F, -0x1.f48ad494ea3e9p-53)};
  const auto [high, low] = exact_product(x, ln10.high);
  return fine_exponential<Real>({high, mad(x, ln10.low, low)});
}

template <class Real> Real exponential_less_1(Real x) {
  constexpr Real least = -40, most = either<Real>(89, 710);
  const Real bounded = x < least ? least : x > most ? most : x;
  const auto [twos, exponent] = nearest_whole(bounded, std::numbers::log2e_v<Real>);
  const auto [r, rest] = exact_sum(mad(twos, -ln2<Real>.high, bounded), twos * -ln2<Real>.low);
  const Real curve = mad(r * r, expm1_tail(r), mad(rest, r, rest));
  // Half of the result, since the whole power of two may overflow.
  const Real half_power = power_of_two<Real>(exponent - 1);
  const Real half = mad(curve, half_power, mad(r, half_power, half_power - Real{0.5}));
  return fabs(x) < Real{0x1p-60} ? x : 2 * half;
}

/// 1 / x, for a caller that adds it to x.
template <class Real> Real fading_reciprocal(Real x) { return reciprocal_of(x > Real{0x1p40} ? Real{0x1p40} : x); }

template <class Real> Real hyperbolic_sine(Real x) {
  const Real size = fabs(x), square = x * x, half = exponential(size, -1);
  return copysign(
      size < 1 ? mad(size * square, sinh_tail(square), size) : mad(Real{-0.25}, fading_reciprocal(half), half), x);
}

template <class Real> Real hyperbolic_cosine(Real x) {
  const Real half = exponential(fabs(x), -1);
  return mad(Real{0.25}, fading_reciprocal(half), half);
}

template <class Real> Real hyperbolic_tangent(Real x) {
  const Real size = fabs(x), square = x * x;
  const Real far = mad(Real{-2}, reciprocal_of(moderate_exponential(2 * (size > 20 ? 20 : size)) + 1), Real{1});
  return copysign(size < Real{0.625} ? mad(size * square, tanh_tail(square), size) : far, x);
}

}  // namespace

WEFT_UNARY(exp, power_of_e)
WEFT_UNARY(exp2, power_of_2)
WEFT_UNARY(exp10, power_of_10)
WEFT_UNARY(expm1, exponential_less_1)
WEFT_UNARY(sinh, hyperbolic_sine)
WEFT_UNARY(cosh, hyperbolic_cosine)
WEFT_UNARY(tanh, hyperbolic_tangent)
