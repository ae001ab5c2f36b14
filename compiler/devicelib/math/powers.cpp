// Powers and roots.
#include "compiler/devicelib/math/logarithms.hpp"

namespace {

using std::fabs;

template <class Real> Real power(Real x, Real y) {
  const Real base = fabs(x);
  const Pair<Real> log = logarithm<true>(octave_of(base));
  const auto [high, low] = exact_product(y, unless_special(base, log.high));
  const Real size = fine_exponential<Real>({high, mad(y, log.low, low)});
  const bool is_whole = std::trunc(y) == y, is_odd = is_whole && std::trunc(y / 2) * 2 != y;
  const Real with_sign = is_odd ? std::copysign(size, x) : size;
  const bool is_one = y == 0 || x == 1 || (x == -1 && fabs(y) == infinity<Real>);
  const bool is_complex = x < 0 && x > -infinity<Real> && !is_whole;
  return is_one ? 1 : is_complex ? not_a_number<Real> : with_sign;
}

template <class Real> Real cube_root(Real x) {
  using F = Format<Real>;
  const auto [bits, last_place] = F::split(x);
  constexpr int offset = 400;  // so that no exponent is negative
  const auto exponent = static_cast<std::uint32_t>(last_place + F::digits - 1 + 3 * offset);
  const std::uint32_t thirds = exponent % 3;
  const Real significand = F::from_bits((bits - F::unit) | F::bits_of(1)),
             cube = significand * power_of_two<Real>(thirds);

  // Newton's steps for the inverse of the root need no division.
  constexpr Real third = Real{1} / 3;
  Real inverse = inverse_cube_root(significand) * Real(thirds == 0 ? 1 : thirds == 1 ? 0.7937005F : 0.6299605F);
  const auto refine = [&] {
    inverse = mad(inverse * third, mad(-cube * inverse, inverse * inverse, Real{1}), inverse);
  };
  refine();
  if constexpr (sizeof(Real) > sizeof(float)) refine();
  const Real slope = inverse * inverse, estimate = cube * slope;
  const Pair<Real> square = exact_product(estimate, estimate);
  const Real root = mad(mad(-square.low, estimate, fused(-square.high, estimate, cube)), slope * third, estimate);
  return F::is_ordinary(x) ? std::copysign(root * power_of_two<Real>(static_cast<int>(exponent / 3) - offset), x) : x;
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
