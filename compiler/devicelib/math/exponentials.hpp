// The exponential, for the functions that are made from it.
#pragma once

#include "compiler/devicelib/math/polynomials.hpp"

#include <numbers>

/// ln 2 in two parts. The high part is so short that its product with any exponent is exact.
template <class Real>
inline constexpr Pair<Real> ln2 = {either<Real>(0x1.62e4p-1F, 0x1.62e42fefa38p-1),
                                   either<Real>(0x1.7f7d1cp-20F, 0x1.ef35793c7673p-45)};

/// Above `overflowing`, even exp(x) / 2 is infinite. Below `vanishing`, exp(x) is zero.
template <class Real> inline constexpr Real overflowing = either<Real>(90, 711);
template <class Real> inline constexpr Real vanishing = either<Real>(-104, -746);

/// Returns x * 2^exponent, in two steps since 2^exponent may not be a normal number.
template <class Real> Real scale(Real x, std::int32_t exponent) {
  return x * power_of_two<Real>(exponent >> 1) * power_of_two<Real>(exponent - (exponent >> 1));
}

/// exp(x) * 2^shift, for a small shift.
template <class Real> Real exponential(Real x, std::int32_t shift = 0) {
  // NaN passes through. Underflow is avoided, since it would cost a processor 150 cycles.
  const bool vanishes = x < vanishing<Real>;
  x = vanishes ? 0 : x > overflowing<Real> ? overflowing<Real> : x;
  const auto [twos, exponent] = nearest_whole(x, std::numbers::log2e_v<Real>);
  const Real r = mad(twos, -ln2<Real>.low, mad(twos, -ln2<Real>.high, x));
  const Real result = scale(horner(r, Real{1}, Real{1}, exp_tail(r)), exponent + shift);
  return vanishes ? 0 : result;
}

/// exp(x) for |x| up to 80. The error grows with x, so it serves where a large x hardly affects the final result.
inline float moderate_exponential(float x) {
  x *= std::numbers::log2e_v<float>;
  if (has_nvidia_estimates()) return approximate_exp2f(x);
  const auto [twos, exponent] = nearest_whole(x, 1.0F);
  const float r = (x - twos) * std::numbers::ln2_v<float>;
  return horner(r, 1.0F, 1.0F, exp_tail(r)) * power_of_two<float>(exponent);
}
inline double moderate_exponential(double x) {
  const auto [twos, exponent] = nearest_whole(x, std::numbers::log2e);
  const double r = mad(twos, -ln2<double>.low, mad(twos, -ln2<double>.high, x));
  return horner(r, 1.0, 1.0, exp_tail(r)) * power_of_two<double>(exponent);
}

/// exp(x) * factor. Without a factor it is off by less than an ULP, and so exact where it can be.
template <class Real> Real fine_exponential(Pair<Real> x, Real factor = 1) {
  const bool vanishes = x.high<vanishing<Real>, overflows = x.high> overflowing<Real>;
  const Real high = vanishes ? 0 : overflows ? overflowing<Real> : x.high, low = vanishes || overflows ? 0 : x.low;
  const auto [twos, exponent] = nearest_whole(high, std::numbers::log2e_v<Real>);
  const auto [r, rest] = exact_sum(mad(twos, -ln2<Real>.high, high), mad(twos, -ln2<Real>.low, low));
  const Pair<Real> line = exact_sum(Real{1}, r);
  const Real power = line.high + mad(r * r, expm1_tail(r), mad(rest, line.high, line.low));
  return vanishes ? 0 : scale(power * factor, exponent);
}
