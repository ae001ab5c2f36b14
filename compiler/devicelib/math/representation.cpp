// The functions that take a number apart, or step through the numbers. They are exact.
#include "compiler/devicelib/math/operations.hpp"

#include <algorithm>

namespace {

constexpr int most = std::numeric_limits<int>::max(), least = std::numeric_limits<int>::min();

/// x * 2^exponent. Only the last product rounds, unless the result is zero or infinite anyway.
template <class Real> Real scaled(Real x, int exponent) {
  using F = Format<Real>;
  const auto is_normal = [](int of) { return of > -F::bias && of <= F::bias; };
  if (!is_normal(exponent)) [[unlikely]] {
    const int step = exponent > 0 ? F::bias : 1 - F::bias + F::digits;
    for (int turn = 0; turn < 2 && !is_normal(exponent); ++turn) {
      x *= power_of_two<Real>(step);
      exponent -= step;
    }
    exponent = std::clamp(exponent, 1 - F::bias, F::bias);
  }
  return x * power_of_two<Real>(exponent);
}

template <class Real> int exponent_of(Real x) { return Format<Real>::split(x).second + Format<Real>::digits - 1; }

template <class Real> Real fraction_of(Real x, int* exponent) {
  using F = Format<Real>;
  *exponent = F::is_ordinary(x) ? exponent_of(x) + 1 : 0;
  return F::is_ordinary(x) ? F::from_bits((F::bits_of(x) & F::sign) | (F::split(x).first - F::unit) | F::bits_of(0.5))
                           : x;
}

template <class Real> int whole_exponent(Real x, int of_zero, int of_nan) {
  return Format<Real>::is_ordinary(x) ? exponent_of(x) : x == 0 ? of_zero : std::isnan(x) ? of_nan : most;
}

template <class Real> Real real_exponent(Real x) {
  return Format<Real>::is_ordinary(x) ? static_cast<Real>(exponent_of(x)) : x == 0 ? -infinity<Real> : std::fabs(x);
}

template <class Real> Real fractional_part(Real x, Real* whole) {
  *whole = std::trunc(x);
  return std::copysign(std::isinf(x) ? 0 : x - *whole, x);
}

template <class Real> Real positive_difference(Real x, Real y) { return x <= y ? 0 : x - y; }

template <class Real> Real next_towards(Real x, Real goal) {
  using F = Format<Real>;
  // Compared as integers, since a device may flush denormals.
  const auto from = F::bits_of(x), to = F::bits_of(goal), size = from & ~F::sign, goal_size = to & ~F::sign;
  if (size > F::infinity || goal_size > F::infinity) return x + goal;
  if (from == to || (size | goal_size) == 0) return goal;
  if (size == 0) return F::from_bits((to & F::sign) | 1);
  return F::from_bits((from ^ to) >= F::sign || size > goal_size ? from - 1 : from + 1);
}

}  // namespace

WEFT_UNARY(logb, real_exponent)
WEFT_BINARY(fdim, positive_difference)
WEFT_BINARY(nextafter, next_towards)

extern "C" {

float weft_c_ldexpf(float x, int exponent) { return scaled(x, exponent); }
double weft_c_ldexp(double x, int exponent) { return scaled(x, exponent); }
float weft_c_scalbnf(float x, int exponent) { return scaled(x, exponent); }
double weft_c_scalbn(double x, int exponent) { return scaled(x, exponent); }
float weft_c_frexpf(float x, int* exponent) { return fraction_of(x, exponent); }
double weft_c_frexp(double x, int* exponent) { return fraction_of(x, exponent); }
float weft_c_modff(float x, float* whole) { return fractional_part(x, whole); }
double weft_c_modf(double x, double* whole) { return fractional_part(x, whole); }

// FP_ILOGB0 and FP_ILOGBNAN are INT_MIN on x86 and macOS, and -INT_MAX and INT_MAX elsewhere.
int weft_c_ilogbf(float x) { return whole_exponent(x, -most, most); }
int weft_c_ilogb(double x) { return whole_exponent(x, -most, most); }
int weft_x86_ilogbf(float x) { return whole_exponent(x, least, least); }
int weft_x86_ilogb(double x) { return whole_exponent(x, least, least); }
}
