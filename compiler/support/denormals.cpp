// The functions in which libclc takes a denormal argument or result for zero.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

extern "C" {

float libclc_exp2f(float x);
float libclc_erfcf(float x);
}

namespace {

using std::bit_cast;
using std::uint32_t;

/// x * 2^exponent. Only the last product rounds, unless the result is zero or infinite anyway.
template <class Bits, class Real> Real scaled(Real x, int exponent) {
  constexpr int digits = std::numeric_limits<Real>::digits, bias = std::numeric_limits<Real>::max_exponent - 1;
  const auto power = [](int of) { return bit_cast<Real>(static_cast<Bits>(of + bias) << (digits - 1)); };
  const auto is_normal = [](int of) { return of > -bias && of <= bias; };
  if (!is_normal(exponent)) [[unlikely]] {
    const int step = exponent > 0 ? bias : 1 - bias + digits;
    for (int turn = 0; turn < 2 && !is_normal(exponent); ++turn) {
      x *= power(step);
      exponent -= step;
    }
    exponent = std::clamp(exponent, 1 - bias, bias);
  }
  return x * power(exponent);
}

}  // namespace

extern "C" {

float weft_c_ldexpf(float x, int exponent) { return scaled<uint32_t>(x, exponent); }
float weft_c_scalbnf(float x, int exponent) { return scaled<uint32_t>(x, exponent); }
// libclc's double version has denormals, but loses NaN and overflows on large exponents.
double weft_c_ldexp(double x, int exponent) { return scaled<std::uint64_t>(x, exponent); }
double weft_c_scalbn(double x, int exponent) { return scaled<std::uint64_t>(x, exponent); }

float weft_c_exp2f(float x) {
  const bool tiny = x < -126;
  return libclc_exp2f(tiny ? x + 64 : x) * (tiny ? 0x1p-64F : 1);
}

float weft_c_erfcf(float x) {
  if (!(x > 9.3F)) return libclc_erfcf(x);
  // The result has at most 20 bits here, for which the start of the asymptotic series is enough.
  const float inverse = 1 / x, square = inverse * inverse;
  return std::exp(-x * x) * (inverse * std::numbers::inv_sqrtpi_v<float> * (1 + square * (0.75F * square - 0.5F)));
}
}
