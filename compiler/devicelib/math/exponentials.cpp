// Exponentials, and the hyperbolic functions.
#include "compiler/devicelib/math/exponentials.hpp"

namespace {

using std::copysign;
using std::fabs;

template <class Real> Real power_of_2(Real x) {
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

extern "C" float weft_c_moderate_exp2f(float x) {
  const auto [twos, exponent] = nearest_whole(x, 1.0F);
  const float r = (x - twos) * std::numbers::ln2_v<float>;
  return horner(r, 1.0F, 1.0F, exp_tail(r)) * power_of_two<float>(exponent);
}

WEFT_UNARY(exp, exponential)
WEFT_UNARY(exp2, power_of_2)
WEFT_UNARY(exp10, power_of_10)
WEFT_UNARY(expm1, exponential_less_1)
WEFT_UNARY(sinh, hyperbolic_sine)
WEFT_UNARY(cosh, hyperbolic_cosine)
WEFT_UNARY(tanh, hyperbolic_tangent)
