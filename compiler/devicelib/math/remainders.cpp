// Remainders. In general they are computed with integers, since a device may flush the denormals on the way to one.
#include "compiler/devicelib/math/long_division.hpp"
#include "compiler/devicelib/math/operations.hpp"

#include <algorithm>

namespace {

/// Encodes a remainder, which needs no rounding. Its significand may have one bit too many, and then ends in a zero.
template <class Real, class Bits> Bits join_exactly(Bits significand, int exponent) {
  using F = Format<Real>;
  if (significand == 0) return 0;
  const int field = exponent + F::bias + F::digits - 1;
  const int shift = std::min(F::digits - static_cast<int>(std::bit_width(significand)), field - 1);
  return (shift < 0 ? significand >> -shift : significand << shift) + static_cast<Bits>(field - shift - 1) * F::unit;
}

/// Returns the remainder of x / y, and writes the quotient's sign and three lowest bits to `low_bits`.
template <class Real> Real rest_of(Real x, Real y, bool to_nearest, int* low_bits) {
  using F = Format<Real>;
  using Bits = F::Bits;
  const Bits size = F::bits_of(x) & ~F::sign, divisor_size = F::bits_of(y) & ~F::sign, sign = F::bits_of(x) & F::sign;
  *low_bits = 0;
  if (size >= F::infinity || divisor_size == 0 || divisor_size > F::infinity) return not_a_number<Real>;
  const auto [dividend, place] = F::split(x);
  const auto [half_divisor, divisor_place] = F::split(y);
  const int last_place = divisor_place - 1;
  if (size == 0 || divisor_size == F::infinity || place < last_place) return x;

  constexpr int step = 16;
  LongDivision<Bits> division{dividend, 2 * half_divisor};
  for (int bits = place - last_place; bits > 0; bits -= step) division.extend(std::min(bits, step));
  const bool is_over = is_negative(division.rest);
  const Bits rest = division.rest + (is_over ? division.divisor : 0), quotient = division.quotient - (is_over ? 1 : 0);
  const bool rounds_up = to_nearest && 2 * rest + (quotient & 1) > division.divisor;
  *low_bits = static_cast<int>((quotient + (rounds_up ? 1 : 0)) & 7) * (sign != (F::bits_of(y) & F::sign) ? -1 : 1);
  return F::from_bits((rounds_up ? sign ^ F::sign : sign) |
                      join_exactly<Real>(rounds_up ? division.divisor - rest : rest, last_place));
}

template <bool ToNearest, class Real> Real only_rest(Real x, Real y) {
  int unused = 0;
  return rest_of(x, y, ToNearest, &unused);
}

/// fmod, which needs no long division if an estimate of the quotient is off by less than a half.
template <class Real> Real modulo(Real x, Real y) {
  const Real size = std::fabs(x), divisor = std::fabs(y);
  if (!(divisor > Real{0x1p-100} && divisor < Real{0x1p100} && size < divisor * either<Real>(0x1p20F, 0x1p48)))
      [[unlikely]]
    return only_rest<false>(x, y);
  const Real rest = std::fma(-nearest_whole(size, reciprocal_of(divisor)).real, divisor, size);
  return size < divisor ? x : std::copysign(rest < 0 ? rest + divisor : rest, x);
}

}  // namespace

WEFT_BINARY(fmod, modulo)
WEFT_BINARY(remainder, only_rest<true>)

extern "C" {

float weft_c_remquof(float x, float y, int* quotient) { return rest_of(x, y, true, quotient); }
double weft_c_remquo(double x, double y, int* quotient) { return rest_of(x, y, true, quotient); }
}
