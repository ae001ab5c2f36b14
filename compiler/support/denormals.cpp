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
float libclc_fmodf(float x, float y);
float libclc_remainderf(float x, float y);
float libclc_remquof(float x, float y, int* quotient);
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

uint32_t magnitude_bits(float x) { return bit_cast<uint32_t>(x) << 1 >> 1; }

/// Whether x / y has a remainder, and a denormal may come up on the way to it.
bool divides_near_zero(float x, float y) {
  const uint32_t a = magnitude_bits(x), b = magnitude_bits(y);
  return std::min(a, b) < bit_cast<uint32_t>(0x1p-100F) && b != 0 && std::isfinite(x) && !std::isnan(y);
}

struct Division {
  float rest;
  int quotient;  ///< its sign and three lowest bits
};

Division long_division(float x, float y, bool to_nearest) {
  const uint32_t a = magnitude_bits(x), b = magnitude_bits(y);
  const auto field = [](uint32_t bits) { return std::max(bits >> 23, 1U); };
  const auto significand = [&](uint32_t bits) { return bits - ((field(bits) - 1) << 23); };
  float rest = std::fabs(x);
  uint32_t quotient = 0;
  if (a >= b) {
    const uint32_t divisor = significand(b);
    uint32_t left = significand(a) % divisor;
    quotient = significand(a) / divisor;
    for (uint32_t place = field(a); place > field(b); --place) {
      const bool fits = 2 * left >= divisor;
      left = 2 * left - (fits ? divisor : 0);
      quotient = 2 * quotient + (fits ? 1 : 0);
    }
    rest = scaled<uint32_t>(static_cast<float>(left), static_cast<int>(field(b)) - 150);
  }
  if (to_nearest && magnitude_bits(2 * rest) + (quotient & 1) > b) {
    rest -= std::fabs(y);
    ++quotient;
  }
  const auto low_bits = static_cast<int>(quotient & 7);
  return {std::signbit(x) ? -rest : rest, std::signbit(x) == std::signbit(y) ? low_bits : -low_bits};
}

}  // namespace

extern "C" {

float weft_c_ldexpf(float x, int exponent) { return scaled<uint32_t>(x, exponent); }
float weft_c_scalbnf(float x, int exponent) { return scaled<uint32_t>(x, exponent); }
// libclc's double version has denormals, but loses NaN and overflows on large exponents.
double weft_c_ldexp(double x, int exponent) { return scaled<std::uint64_t>(x, exponent); }
double weft_c_scalbn(double x, int exponent) { return scaled<std::uint64_t>(x, exponent); }

float weft_c_fmodf(float x, float y) {
  return divides_near_zero(x, y) ? long_division(x, y, false).rest : libclc_fmodf(x, y);
}

float weft_c_remainderf(float x, float y) {
  return divides_near_zero(x, y) ? long_division(x, y, true).rest : libclc_remainderf(x, y);
}

float weft_c_remquof(float x, float y, int* quotient) {
  if (!divides_near_zero(x, y)) return libclc_remquof(x, y, quotient);
  const Division division = long_division(x, y, true);
  *quotient = division.quotient;
  return division.rest;
}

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
