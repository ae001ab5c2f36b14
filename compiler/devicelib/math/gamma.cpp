// The gamma function and its logarithm. The recurrence gamma(x + 1) = x gamma(x) brings arguments to where the
// logarithm is small.
#include "compiler/devicelib/math/logarithms.hpp"

namespace {

/// A running product that keeps its rounding errors, since it may have nearly 200 factors.
template <class Real> struct Product {
  Real high, low = 0;

  void multiply(Real factor) {
    const Real rounded = high * factor;
    low = mad(low, factor, fused(high, factor, -rounded));
    high = rounded;
  }
};

/// lgamma(x), for x from 0.5 to 2.5.
template <class Real> Real small_logarithm(Real x) {
  // Adding zero makes the result at x = 1 a positive zero.
  return x < Real{1.5} ? (x - 1) * lgamma_near_1(x - 1) + 0 : (x - 2) * lgamma_near_2(x - 2);
}

template <class Real> Real logarithm_of_positive(Real x) {
  Real small = x, factors = 1;
  while (small > Real{2.5} && x < 8) factors *= --small;
  const bool is_tiny = x < Real{0.5}, is_large = x >= 8;
  const auto [high, low] = logarithm(octave_of(is_tiny || is_large ? x : factors));
  if (is_tiny) return (x * lgamma_near_1(x) - low) - high;
  if (!is_large) return (small_logarithm(small) + low) + high;
  constexpr Real offset = either<Real>(0x1.acfe3ap-2F, 0x1.acfe390c97d69p-2);  // log(2 pi) / 2 - 1/2
  const Real inverse = divide(Real{1}, x);
  return mad(x - Real{0.5}, high - 1, mad(x, low, mad(inverse, stirling_tail(inverse * inverse), offset)));
}

template <class Real> Real logarithm_of_gamma(Real x) {
  const Real size = std::fabs(x), fraction = std::fabs(x - std::rint(x));
  if (!(size < infinity<Real>)) return size;
  if (x <= 0 && fraction == 0) return infinity<Real>;
  // Next to zero the function is even, and the reflection would underflow.
  const Real usual = logarithm_of_positive(size);
  if (x > Real{-0x1p-56}) return usual;
  constexpr Real pi = std::numbers::pi_v<Real>;
  return std::log(pi / (size * std::sin(pi * fraction))) - usual;
}

template <class Real> Real gamma_by_recurrence(Real x) {
  // Past the limit the result is out of range, and the headroom keeps the product in range up to there.
  constexpr Real limit = either<Real>(44, 186), headroom = either<Real>(0x1p64F, 0x1p128);
  if (x == 0 || x > limit) return std::copysign(infinity<Real>, x);
  const Real whole = std::floor(x);
  if (x < 0 && x == whole) return not_a_number<Real>;
  if (x < -limit) return std::floor(whole * Real{0.5}) * 2 == whole ? Real{0} : -Real{0};

  const bool rises = x < Real{0.5}, is_large = std::fabs(x) > 16;
  const Real scale = is_large ? 1 / headroom : 1;
  Product<Real> product{scale};
  while (x < Real{0.5}) product.multiply(x++);
  while (x > 2) product.multiply(--x);
  const Real rest = exponential(small_logarithm(x)), factors = product.high + product.low;
  return rises ? rest / factors * scale : rest * factors * (is_large ? headroom : 1);
}

}  // namespace

WEFT_UNARY(lgamma, logarithm_of_gamma)
WEFT_UNARY(tgamma, gamma_by_recurrence)
