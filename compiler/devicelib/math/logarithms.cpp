// Logarithms, and the inverses of the hyperbolic functions.
#include "compiler/devicelib/math/logarithms.hpp"

namespace {

using std::copysign;
using std::fabs;

/// logf, which avoids division because it is the logarithm that kernels call most.
float natural_logarithm(float x) {
  const auto [exponent, f] = octave_of(x);
  return unless_special(x, mad(exponent, std::numbers::ln2_v<float>, mad(f * log1p_tail(f), f, f)));
}

double natural_logarithm(double x) { return unless_special(x, logarithm(octave_of(x)).high); }

template <class Real>
constexpr Pair<Real> log2e = {std::numbers::log2e_v<Real>, either<Real>(0x1.4ae0cp-26F, 0x1.777d0ffda0d24p-56)};

float binary_logarithm(float x) {
  const auto [exponent, f] = octave_of(x);
  const auto [high, low] = log2e<float>;
  return unless_special(x, exponent + fused(f, high, f * mad(f * log1p_tail(f), high, low)));
}

double binary_logarithm(double x) { return unless_special(x, (logarithm(octave_of(x)) * log2e<double>).rounded()); }

template <class Real>
constexpr Pair<Real> log10e = {std::numbers::log10e_v<Real>, either<Real>(-0x1.5b235ep-27F, 0x1.95355baaafad3p-57)};

float decimal_logarithm(float x) {
  constexpr Pair<float> log10_of_2 = {0x1.3441p-2F, 0x1.a84fbcp-21F};
  const auto [exponent, f] = octave_of(x);
  const auto [high, low] = log10e<float>;
  const float small = mad(exponent, log10_of_2.low, f * mad(f * log1p_tail(f), high, low));
  return unless_special(x, mad(exponent, log10_of_2.high, fused(f, high, small)));
}

double decimal_logarithm(double x) { return unless_special(x, (logarithm(octave_of(x)) * log10e<double>).rounded()); }

/// log(1 + x) + twos * log(2).
template <class Real> Real logarithm_of_1_plus(Real x, Real twos = 0) {
  using F = Format<Real>;
  // 1 + x = 2^exponent * (1 + f), with f from -1/4 to 1/2. The rounded sum gives only the exponent, and f is exact.
  const Real sum = 1 + x;
  constexpr int dropped = sizeof(Real) * 8 - 32;
  const auto shift = (F::bits_of(sum) - F::bits_of(0.75)) & ~(F::unit - 1);
  const Real f = F::from_bits(F::bits_of(x) - shift) + mad(F::from_bits(F::bits_of(4) - shift), Real{0.25}, Real{-1});
  const auto scaled = static_cast<Real>(static_cast<std::int32_t>(shift >> dropped));
  const Real exponent = mad(scaled, 1 / static_cast<Real>(F::unit >> dropped), twos);
  Real usual = 0;
  if constexpr (dropped == 0) {
    usual = mad(exponent, std::numbers::ln2_v<float>, mad(f * offset_log1p_tail(f), f, f));
  } else {
    // log(1 + f) = 2 atanh(s) = f - f^2 / 2 + s f^2 / 2 + s^3 p(s^2), where s = f / (2 + f).
    const Real s = f * reciprocal_of(2 + f), square = s * s, half_square = f * f / 2;
    const Real curve = mad(s, mad(square, offset_atanh_tail(square), half_square), exponent * ln2<Real>.low);
    usual = mad(exponent, ln2<Real>.high, f + (curve - half_square));
  }
  return x == 0 ? x : unless_special(sum, usual);
}

/// The magnitude from which adding 1 to a square changes nothing.
template <class Real> constexpr Real large = either<Real>(0x1p13F, 0x1p28);

template <class Real> Real inverse_hyperbolic_sine(Real x) {
  const Real size = fabs(x), square = x * x, usual = mad(square, reciprocal_of(1 + std::sqrt(1 + square)), size);
  const bool is_large = size > large<Real>;
  return copysign(logarithm_of_1_plus(is_large ? size - 1 : usual, Real(is_large ? 1 : 0)), x);
}

template <class Real> Real inverse_hyperbolic_cosine(Real x) {
  const Real excess = x - 1, usual = excess + std::sqrt(mad(excess, excess, 2 * excess));
  const bool is_large = x > large<Real>;
  return x < 1 ? not_a_number<Real> : logarithm_of_1_plus(is_large ? excess : usual, Real(is_large ? 1 : 0));
}

template <class Real> Real inverse_hyperbolic_tangent(Real x) {
  const Real size = fabs(x), quotient = size == 1 ? infinity<Real> : 2 * size * reciprocal_of(1 - size);
  const Real twice = logarithm_of_1_plus(size < Real{0.5} ? mad(quotient, size, 2 * size) : quotient);
  return size > 1 ? not_a_number<Real> : copysign(twice / 2, x);
}

}  // namespace

WEFT_UNARY(log, natural_logarithm)
WEFT_UNARY(log2, binary_logarithm)
WEFT_UNARY(log10, decimal_logarithm)
WEFT_UNARY(log1p, logarithm_of_1_plus)
WEFT_UNARY(asinh, inverse_hyperbolic_sine)
WEFT_UNARY(acosh, inverse_hyperbolic_cosine)
WEFT_UNARY(atanh, inverse_hyperbolic_tangent)
