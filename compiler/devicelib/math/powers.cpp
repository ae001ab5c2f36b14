// Powers and roots.
#include "compiler/devicelib/math/logarithms.hpp"

namespace {

using std::fabs;

/// pow(x, y), given what the usual steps made of |x| and y.
template <class Real> Real unusual_power(Real x, Real y, Real usual) {
  const Real base = fabs(x), limit = (base > 1) == (y > 0) ? infinity<Real> : 0;
  // A device may flush a denormal in arithmetic, though a comparison with zero can become a test of its bits.
  const bool is_zero = base * static_cast<Real>(Format<Real>::unit) < std::numeric_limits<Real>::min();
  const Real size = std::isnan(x) || std::isnan(y) ? x + y : is_zero || base == infinity<Real> ? limit : usual;
  const bool is_whole = std::trunc(y) == y, is_odd = is_whole && std::trunc(y / 2) * 2 != y;
  const Real with_sign = is_odd ? std::copysign(size, x) : size;
  const bool is_one = y == 0 || x == 1 || (x == -1 && fabs(y) == infinity<Real>);
  const bool is_complex = x < 0 && x > -infinity<Real> && !is_whole;
  return is_one ? 1 : is_complex ? not_a_number<Real> : with_sign;
}

template <class Real> Real power(Real x, Real y) {
  const Pair<Real> log = logarithm<true>(octave_of(fabs(x)));
  const auto [high, low] = exact_product(y, log.high);
  const Real usual = fine_exponential<Real>({high, mad(y, log.low, low)});
  if (x >= std::numeric_limits<Real>::min() && x < infinity<Real> && !std::isnan(high)) [[likely]]
    return usual;
  return unusual_power(x, y, usual);
}

/// x^(-1/3) for a normal x, to 16 bits for a float and to 31 for a double.
template <class Real> Real inverse_cube_root(Real x) {
  using F = Format<Real>;
  constexpr Real third = Real{1} / 3;
  constexpr int dropped = sizeof(Real) * 8 - 32;
  if constexpr (dropped == 0)
    if (has_nvidia_estimates()) return approximate_exp2f(approximate_log2f(x) * -third);
  // The bits of a number are nearly its logarithm, so this is within 3.5%.
  constexpr std::uint32_t offset = dropped == 0 ? 0x54a2'0000 : 0x553e'e800;
  Real inverse =
      F::from_bits(typename F::Bits{offset - static_cast<std::uint32_t>(F::bits_of(x) >> dropped) / 3} << dropped);
  // The binomial series needs no division.
  const auto refine = [&](auto... series) {
    const Real error = mad(-x * inverse, inverse * inverse, Real{1});
    inverse = mad(inverse * error, horner(error, series...), inverse);
  };
  refine(third, Real{2} / 9, Real{14} / 81);
  if constexpr (dropped != 0) refine(third);
  return inverse;
}

template <class Real> Real cube_root(Real x) {
  // Scaling towards 1 keeps the root's residual normal and its cube finite.
  const bool is_small = fabs(x) < 1;
  const Real cube = x * Real(is_small ? 0x1p96 : 0x1p-96);
  const Real inverse = inverse_cube_root(fabs(cube)), slope = inverse * inverse, estimate = cube * slope;
  const Real root = mad(fused(-estimate * estimate, estimate, cube), slope * (Real{1} / 3), estimate);
  const bool is_usual = fabs(cube) >= std::numeric_limits<Real>::min() && fabs(cube) < infinity<Real>;
  return is_usual ? root * Real(is_small ? 0x1p-32 : 0x1p32) : cube;
}

template <class Real> Real hypotenuse(Real x, Real y) {
  constexpr Real limit = either<Real>(0x1p40F, 0x1p400), factor = either<Real>(0x1p90F, 0x1p700);
  const Real a = fabs(x), b = fabs(y), larger = a > b ? a : b;
  const bool is_huge = larger > limit, is_tiny = larger < 1 / limit;
  const Real down = is_huge ? 1 / factor : is_tiny ? factor : 1, up = is_huge ? factor : is_tiny ? 1 / factor : 1;
  const Real first = larger * down, second = (a > b ? b : a) * down;
  const Real length = std::sqrt(mad(first, first, second * second)) * up;
  return a == infinity<Real> || b == infinity<Real> ? infinity<Real> : length;
}

}  // namespace

WEFT_BINARY(pow, power)
WEFT_UNARY(cbrt, cube_root)
WEFT_BINARY(hypot, hypotenuse)
