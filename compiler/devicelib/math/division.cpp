// Correctly rounded quotients and square roots, from a device's estimates. Those need only be as good as Vulkan's for
// a float, in either type.
#include "compiler/devicelib/math/long_division.hpp"

namespace {

using std::fabs;
using std::fma;

/// Rounds `whole` * 2^exponent, which is less than one off. `rest` has the sign of what is missing from it.
template <class Real, class Bits> Real round_with_rest(Bits signs, Bits whole, Bits rest, int exponent) {
  const Bits longer = 2 * whole + (is_negative(rest) ? ~Bits{0} : rest != 0 ? 1 : 0);
  return Format<Real>::join(signs, longer, exponent - 1, static_cast<int>(std::bit_width(longer)));
}

/// Divides where an operand is zero, infinite or NaN, so that only the other's sign matters.
template <class Real> Real special_quotient(Real a, Real b) {
  const auto simplified = [](Real x) { return Format<Real>::is_ordinary(x) ? std::copysign(Real{1}, x) : x; };
  return simplified(a) / simplified(b);
}

template <class Real> [[gnu::cold, gnu::noinline]] Real soft_quotient(Real a, Real b) {
  using F = Format<Real>;
  using Bits = F::Bits;
  if (!F::is_ordinary(a) || !F::is_ordinary(b)) return special_quotient(a, b);

  const auto [dividend, exponent] = F::split(a);
  const auto [divisor, divisor_exponent] = F::split(b);
  LongDivision<Bits> division{dividend, divisor};
  constexpr int bits = F::digits + 2, last_step = sizeof(Real) == sizeof(float) ? 13 : 17;
  if constexpr (sizeof(Real) == sizeof(float)) {
    division.extend(bits - last_step);
  } else {
    division.extend((bits - last_step) / 2);
    division.extend((bits - last_step) / 2);
  }
  division.extend(last_step);
  return round_with_rest<Real>((F::bits_of(a) ^ F::bits_of(b)) & F::sign, division.quotient, division.rest,
                               exponent - divisor_exponent - bits);
}

/// A correctly rounded square root, by Newton steps on integers in the manner of `LongDivision`.
template <class Real> [[gnu::cold, gnu::noinline]] Real soft_root(Real x) {
  using F = Format<Real>;
  using Bits = F::Bits;
  if (!F::is_ordinary(x)) return x < 0 ? not_a_number<Real> : x;
  if (std::signbit(x)) return not_a_number<Real>;

  const auto [bits, twice_exponent] = F::split(x);
  const Bits square = bits << (twice_exponent & 1);
  int exponent = twice_exponent >> 1;
  Bits root = nearest<Bits>(loose_sqrtf(estimate(square))), rest = square - root * root;
  const auto extend = [&](int bits) {
    const Bits next = nearest<Bits>(loose_dividef(estimate(rest), estimate(root)) * power_of_two<float>(bits - 1));
    root <<= bits;
    rest = (rest << 2 * bits) - next * (2 * root + next);
    root += next;
    exponent -= bits;
  };
  if constexpr (sizeof(Real) == sizeof(float)) {
    extend(6), extend(8);
  } else {
    extend(11), extend(17);
  }
  return round_with_rest<Real>(Bits{0}, root, rest, exponent);
}

/// Takes an estimate of 1 / b, and doubles its correct bits.
template <class Real> Real refined_reciprocal(Real b, Real guess) { return fma(fma(-b, guess, Real{1}), guess, guess); }

template <class Real> Real refined_quotient(Real a, Real b, Real guess) {
  const Real reciprocal = refined_reciprocal(b, guess), quotient = a * reciprocal;
  return fma(fma(-b, quotient, a), reciprocal, quotient);
}

float refined_root(float x) {
  const float reciprocal = approximate_rsqrtf(x);
  float root = x * reciprocal, half_reciprocal = reciprocal * 0.5F;
  // With other estimates, the last step alone can miss a root that lies next to a tie.
  if (!has_nvidia_estimates()) {
    const float error = fma(-half_reciprocal, root, 0.5F);
    root = fma(root, error, root);
    half_reciprocal = fma(half_reciprocal, error, half_reciprocal);
  }
  return fma(fma(-root, root, x), half_reciprocal, root);
}

// `scaled_quotient` and `scaled_root` take any floats, and refine their significands. Falling back on integers instead,
// however seldom, makes a path tracer an eighth slower on NVIDIA's Vulkan.

[[gnu::cold, gnu::noinline]] float scaled_quotient(float a, float b) {
  using F = Format<float>;
  if (!F::is_ordinary(a) || !F::is_ordinary(b)) return special_quotient(a, b);
  const auto [a_bits, a_exponent] = F::split(a);
  const auto [b_bits, b_exponent] = F::split(b);
  const auto x = static_cast<float>(a_bits), y = static_cast<float>(b_bits);
  const float quotient = refined_quotient(x, y, loose_dividef(1, y));
  // Two more bits say where the exact result lies, since this one may be a step off, or be rounded again as a denormal.
  const float rest = fma(-y, quotient, x);
  const auto [bits, exponent] = F::split(quotient);
  const std::uint32_t quarters = fabs(rest) > power_of_two<float>(exponent - 1) * y ? 3 : rest != 0 ? 1 : 0;
  const std::uint32_t longer = rest > 0 ? bits * 4 + quarters : bits * 4 - quarters;
  return F::join((F::bits_of(a) ^ F::bits_of(b)) & F::sign, longer, exponent - 2 + a_exponent - b_exponent,
                 static_cast<int>(std::bit_width(longer)));
}

[[gnu::cold, gnu::noinline]] float scaled_root(float x) {
  if (!Format<float>::is_ordinary(x)) return x < 0 ? not_a_number<float> : x;
  if (std::signbit(x)) return not_a_number<float>;
  const auto [bits, exponent] = Format<float>::split(x);
  return refined_root(static_cast<float>(bits << (exponent & 1))) * power_of_two<float>(exponent >> 1);
}

// A step that overflows, or meets a zero or an infinity, gives NaN, which fails these tests. They also
// keep out the operands for which a step would underflow.
bool is_sound_root(float root) { return root >= 0x1p-50F; }

bool is_sound_quotient(float a, float b, float quotient) {
  // The reciprocal of a significand of all ones lies so near a tie that refining may not reach it.
  const bool is_refinable = (~Format<float>::bits_of(b) & (Format<float>::unit - 1)) != 0;
  const bool in_range = fabs(a) >= 0x1p-100F, is_normal = fabs(quotient) >= 0x1p-125F;
  return is_refinable && in_range && is_normal;
}

/// The smallest operand for which no remainder underflows.
constexpr double min_operand = 0x1p-900;

/// Returns the distance from a positive number to the next smaller double.
double step_below(double x) { return x - Format<double>::from_bits(Format<double>::bits_of(x) - 1); }

}  // namespace

WEFT_BINARY(soft_divide, soft_quotient)
WEFT_UNARY(soft_sqrt, soft_root)

// The `refined_` functions need a fused multiply-add.
extern "C" {

float weft_c_refined_dividef(float a, float b) {
  const float quotient = refined_quotient(a, b, loose_dividef(1, b));
  return is_sound_quotient(a, b, quotient) && fabs(b) <= 0x1p125F ? quotient : scaled_quotient(a, b);
}

float weft_c_refined_divide_by_rootf(float a, float x) {
  const float root = refined_root(x), quotient = refined_quotient(a, root, approximate_rsqrtf(x));
  return is_sound_root(root) && is_sound_quotient(a, root, quotient) ? quotient : scaled_quotient(a, scaled_root(x));
}

float weft_c_refined_sqrtf(float x) {
  const float root = refined_root(x);
  return is_sound_root(root) ? root : scaled_root(x);
}

// Drivers' estimates of doubles differ widely, so the exact remainder has to prove these two results.
double weft_c_refined_divide(double a, double b) {
  const double quotient = refined_quotient(a, b, refined_reciprocal(b, loose_divide(1, b)));
  const bool is_nearest = 2 * fabs(fma(-b, quotient, a)) < fabs(b) * step_below(fabs(quotient));
  const bool in_range = fabs(a) >= min_operand, is_normal = fabs(quotient) >= min_operand;
  return is_nearest && in_range && is_normal ? quotient : soft_quotient(a, b);
}

double weft_c_refined_sqrt(double x) {
  const double reciprocal = loose_divide(1, loose_sqrt(x));
  double root = x * reciprocal, half_reciprocal = reciprocal / 2;
  const double error = fma(-half_reciprocal, root, 0.5);
  root = fma(root, error, root);
  half_reciprocal = fma(half_reciprocal, error, half_reciprocal);
  root = fma(fma(-root, root, x), half_reciprocal, root);
  const bool is_nearest = fabs(fma(-root, root, x)) < root * step_below(root), in_range = x >= min_operand;
  return is_nearest && in_range ? root : soft_root(x);
}
}
