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

template <class Real> Real decimal_logarithm(Real x) {
  constexpr Pair<Real> log10e = {std::numbers::log10e_v<Real>, either<Real>(-0x1.5b235ep-27F, 0x1.95355baaafad3p-57)};
  return unless_special(x, (logarithm(octave_of(x)) * log10e).rounded());
}

/// log(1 + x) + twos * log(2).
template <class Real> Real logarithm_of_1_plus(Real x, Real twos = 0) {
  const Pair<Real> sum = x < 1 ? exact_sum(Real{1}, x) : exact_sum(x, Real{1});
  const auto [exponent, fraction] = octave_of(sum.high);
  const bool is_near_1 = exponent == 0;
  const auto [high, low] = logarithm<false, Real>({exponent + twos, is_near_1 ? x : fraction});
  const Real usual = high + (is_near_1 ? low : mad(sum.low, reciprocal_of(sum.high), low));
  return fabs(x) < Real{0x1p-60} ? x : unless_special(sum.high, usual);
}

/// The magnitude from which adding 1 to a square changes nothing.
template <class Real> constexpr Real large = either<Real>(0x1p13F, 0x1p28);

template <class Real> Real inverse_hyperbolic_sine(Real x) {
  const Real size = fabs(x), square = x * x, usual = size + divide(square, 1 + std::sqrt(1 + square));
  const bool is_large = size > large<Real>;
  return copysign(logarithm_of_1_plus(is_large ? size - 1 : usual, Real(is_large ? 1 : 0)), x);
}

template <class Real> Real inverse_hyperbolic_cosine(Real x) {
  const Real excess = x - 1, usual = excess + std::sqrt(mad(excess, excess, 2 * excess));
  const bool is_large = x > large<Real>;
  return x < 1 ? not_a_number<Real> : logarithm_of_1_plus(is_large ? excess : usual, Real(is_large ? 1 : 0));
}

template <class Real> Real inverse_hyperbolic_tangent(Real x) {
  const Real size = fabs(x), quotient = divide(2 * size, 1 - size);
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
