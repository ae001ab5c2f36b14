// Long division in which a float estimates each group of bits. The products overflow, but no remainder does.
#pragma once

#include "compiler/devicelib/math/operations.hpp"

/// Rounds to the nearest integer. Like `is_negative` and `estimate`, it treats `Bits` as signed.
template <class Bits> Bits nearest(float x) {
  return static_cast<Bits>(static_cast<std::int32_t>(std::floor(x + 0.5F)));
}
template <class Bits> bool is_negative(Bits x) { return static_cast<std::make_signed_t<Bits>>(x) < 0; }
template <class Bits> float estimate(Bits x) { return static_cast<float>(static_cast<std::make_signed_t<Bits>>(x)); }

/// The state of a long division. The dividend must start below twice the divisor.
template <class Bits> struct LongDivision {
  /// Adds up to 19 quotient bits. After at most 17, the rest is smaller than the divisor, but may be negative.
  void extend(int bits) {
    const Bits next = nearest<Bits>(estimate(rest) * reciprocal * power_of_two<float>(bits));
    rest = (rest << bits) - next * divisor;
    quotient = (quotient << bits) + next;
  }

  Bits rest, divisor, quotient = 0;
  float reciprocal = loose_dividef(1, estimate(divisor));
};
