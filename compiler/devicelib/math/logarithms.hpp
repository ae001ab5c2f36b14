// The logarithm with more digits than its type, for the functions that are made from it.
#pragma once

#include "compiler/devicelib/math/exponentials.hpp"

/// 2^exponent * (1 + fraction), with 1 + fraction between the square roots of 1/2 and 2.
template <class Real> struct Octave {
  Real exponent, fraction;
};

/// Splits a positive, finite number into an `Octave`.
template <class Real> Octave<Real> octave_of(Real x) {
  using F = Format<Real>;
  const bool is_denormal = x < std::numeric_limits<Real>::min();
  const auto bits = F::bits_of(is_denormal ? x * static_cast<Real>(F::unit) : x);
  const auto exponent_bits = (bits - F::bits_of(std::numbers::sqrt2_v<Real> / 2)) & ~(F::unit - 1);
  // Only the highest word is converted, which every device does quickly.
  constexpr int dropped = sizeof(Real) * 8 - 32;
  const auto scaled = static_cast<Real>(static_cast<std::int32_t>(exponent_bits >> dropped));
  return {mad(scaled, 1 / static_cast<Real>(F::unit >> dropped), is_denormal ? Real{1 - F::digits} : Real{0}),
          F::from_bits(bits - exponent_bits) - 1};
}

/// The natural logarithm, with about five more bits than its type has, or ten with `IsFine`.
template <bool IsFine = false, class Real> Pair<Real> logarithm(Octave<Real> x) {
  // log(1 + f) = 2 atanh(s), where s = f / (2 + f).
  const Pair<Real> divisor = exact_sum(Real{2}, x.fraction);
  const Real reciprocal = reciprocal_of(divisor.high), estimate = x.fraction * reciprocal;
  const Real rest = mad(-estimate, divisor.low, fused(-estimate, divisor.high, x.fraction)) * reciprocal;
  const Pair<Real> s = exact_sum(estimate, rest);
  constexpr Pair<Real> two_thirds = {Real{2} / 3, either<Real>(-0x1.555556p-26F, 0x1.5555555555555p-55)};
  Pair<Real> curve{};
  if constexpr (IsFine) {
    const Pair<Real> square = s * s;
    curve = square * s * exact_sum(two_thirds.high, mad(square.high, atanh_tail(square.high), two_thirds.low));
  } else {
    const Real square = s.high * s.high;
    curve = {square * s.high * mad(square, atanh_tail(square), two_thirds.high), 2 * square * s.low};
  }
  const Pair<Real> line = exact_sum(x.exponent * ln2<Real>.high, 2 * s.high), sum = exact_sum(line.high, curve.high);
  return exact_sum(sum.high, mad(x.exponent, ln2<Real>.low, line.low + sum.low + mad(Real{2}, s.low, curve.low)));
}

/// Returns `usual` if x is positive and finite, and else the logarithm of x.
template <class Real> Real unless_special(Real x, Real usual) {
  using F = Format<Real>;
  // Infinity times x, plus infinity, is NaN for a negative x and keeps an infinite or NaN one.
  const Real unless_zero = F::bits_of(x) >= F::infinity ? mad(x, infinity<Real>, infinity<Real>) : usual;
  return x == 0 ? -infinity<Real> : unless_zero;
}
