// Each function against the host's long double. The bounds are those of OpenCL's full profile, or tighter.
#include "tests/mathematics/played_device.hpp"

#include <gtest/gtest.h>

#include <cmath>

// Calls `X(name, bound in ULP)`.
// clang-format off
#define WEFT_UNARY_FUNCTIONS(X) \
  X(exp, 2) X(exp2, 2) X(expm1, 2) X(log, 2) X(log2, 1) X(log10, 1) X(log1p, 1.5) X(cbrt, 1) \
  X(sin, 3) X(cos, 3) X(tan, 4) X(asin, 2) X(acos, 2) X(atan, 4) \
  X(sinh, 3) X(cosh, 3) X(tanh, 3) X(asinh, 3) X(acosh, 3) X(atanh, 4) \
  X(erf, 2) X(erfc, 8) X(tgamma, 6) X(logb, 0)
// clang-format on
#define WEFT_BINARY_FUNCTIONS(X) X(pow, 1.5) X(hypot, 1.5) X(atan2, 2.5) X(fmod, 0) X(remainder, 0)

#define WEFT_DECLARE_UNARY(name, ulps) \
  float weft_c_##name##f(float);       \
  double weft_c_##name(double);
#define WEFT_DECLARE_BINARY(name, ulps) \
  float weft_c_##name##f(float, float); \
  double weft_c_##name(double, double);
extern "C" {
WEFT_UNARY_FUNCTIONS(WEFT_DECLARE_UNARY)
WEFT_BINARY_FUNCTIONS(WEFT_DECLARE_BINARY)
WEFT_DECLARE_UNARY(exp10, 0)
WEFT_DECLARE_UNARY(lgamma, 0)
}

namespace weft_test {
namespace {

using Exact = long double;

/// Infinite if a NaN, an infinity or the sign of a zero is wrong.
template <class Real> double error_in_ulps(Real got, Exact exact) {
  using limits = std::numeric_limits<Real>;
  const auto rounded = static_cast<Real>(exact);
  if (std::isnan(exact) || std::isnan(got)) return std::isnan(exact) && std::isnan(got) ? 0 : HUGE_VAL;
  if (exact == 0 || std::isinf(rounded))
    return got == rounded && std::signbit(got) == std::signbit(exact) ? 0 : HUGE_VAL;
  const int place = std::max(std::ilogb(exact), limits::min_exponent - 1) - limits::digits + 1;
  return static_cast<double>(std::ldexp(std::fabs(got - exact), -place));
}

template <class Real, class Function, class Reference>
void check(const char* name, double bound, const Function& function, const Reference& reference) {
  if (std::numeric_limits<Exact>::digits == std::numeric_limits<Real>::digits) return;  // as on Apple's chips
  static const std::vector<Real> xs = sample_operands<Real>(0), ys = sample_operands<Real>(1);
  std::vector<Exact> exact(xs.size());
  for (std::size_t i = 0; i < xs.size(); ++i) exact[i] = reference(xs[i], ys[i]);
  for (const PlayedDevice& device : played_devices) {
    played_device = device;
    std::pair<double, std::size_t> worst;
    for (std::size_t i = 0; i < xs.size(); ++i)
      worst = std::max(worst, {error_in_ulps(function(xs[i], ys[i]), exact[i]), i});
    const auto [ulps, at] = worst;
    EXPECT_LE(ulps, bound) << std::hexfloat << name << "(" << xs[at] << ", " << ys[at] << ") in " << sizeof(Real)
                           << " bytes, on the " << device.name << " device";
  }
}

#define WEFT_CHECK(name, ulps, reference, ...)                                                                  \
  check<float>(                                                                                                 \
      #name, ulps, [](float x, [[maybe_unused]] float y) { return weft_c_##name##f(__VA_ARGS__); }, reference); \
  check<double>(#name, ulps, [](double x, [[maybe_unused]] double y) { return weft_c_##name(__VA_ARGS__); }, reference);
#define WEFT_CHECK_UNARY(name, ulps) WEFT_CHECK(name, ulps, [](Exact x, Exact) { return std::name(x); }, x)
#define WEFT_CHECK_BINARY(name, ulps) WEFT_CHECK(name, ulps, [](Exact x, Exact y) { return std::name(x, y); }, x, y)

TEST(Accuracy,
     OfFunctionsOfOneNumber){WEFT_UNARY_FUNCTIONS(WEFT_CHECK_UNARY) WEFT_CHECK(
    exp10, 1, [](Exact x, Exact) { return std::pow(10.L, x); }, x)
                             // It has zeros among the negative numbers, near which no relative bound holds.
                             WEFT_CHECK(
                                 lgamma, 5, [](Exact x, Exact) { return std::lgamma(std::fabs(x)); }, std::fabs(x))}

TEST(Accuracy, OfFunctionsOfTwoNumbers){WEFT_BINARY_FUNCTIONS(WEFT_CHECK_BINARY)}

TEST(Accuracy, OfPowersThatNearlyOverflow) {
  const auto exponent = [](double base, double share, double limit) {
    return std::fmod(share, 1) * limit / std::log(base);
  };
  const auto base = [](auto x) { return decltype(x){0.5} + std::fmod(std::fabs(x), decltype(x){2}); };
  check<float>(
      "pow", 1.5, [&](float x, float y) { return weft_c_powf(base(x), static_cast<float>(exponent(base(x), y, 88))); },
      [&](float x, float y) { return std::pow(Exact{base(x)}, static_cast<float>(exponent(base(x), y, 88))); });
  check<double>(
      "pow", 1.5, [&](double x, double y) { return weft_c_pow(base(x), exponent(base(x), y, 709)); },
      [&](double x, double y) { return std::pow(Exact{base(x)}, exponent(base(x), y, 709)); });
}

TEST(Accuracy, OfAnglesNextToAMultipleOfHalfPi) {
  const auto near = [](auto x) { return static_cast<decltype(x)>(std::rint(x * Exact{x}) * std::acos(0.L)); };
  check<float>(
      "sin", 3, [&](float x, float) { return weft_c_sinf(near(x)); },
      [&](float x, float) { return std::sin(Exact{near(x)}); });
  check<double>(
      "cos", 3, [&](double x, double) { return weft_c_cos(near(x)); },
      [&](double x, double) { return std::cos(Exact{near(x)}); });
  // The nearest of all.
  EXPECT_FLOAT_EQ(weft_c_cosf(0x1.f37c8ap95F), std::cos(0x1.f37c8ap95F));
  EXPECT_DOUBLE_EQ(weft_c_cos(0x1.6ac5b262ca1ffp849), -4.6871659242546276e-19);
}

TEST(Accuracy, OfTheLogarithmOfGammaBelowZero) {
  for (const double x : sample_operands<double>(0)) {
    if (!(x < 0 && x > -1e15) || x == std::rint(x)) continue;
    ASSERT_NEAR(weft_c_lgamma(x), std::lgamma(x), 1e-14 * (1 + std::fabs(std::lgamma(x)))) << x;
  }
}

// Programs convert these to integers.
TEST(Accuracy, WholePowersAndTheirInversesAreExact) {
  for (const PlayedDevice& device : played_devices) {
    played_device = device;
    for (int base = 2; base < 200; ++base) {
      int exponent = 1;
      for (std::int64_t whole = base; whole < std::int64_t{1} << 53; whole *= base, ++exponent) {
        const auto power = static_cast<double>(whole);
        ASSERT_EQ(weft_c_pow(base, exponent), power) << device.name;
        if (base == 2) ASSERT_EQ(weft_c_log2(power), exponent);
        if (base == 10) ASSERT_EQ(weft_c_log10(power), exponent);
        if (base == 10) ASSERT_EQ(weft_c_exp10(exponent), power);
        if (exponent == 3) ASSERT_EQ(weft_c_cbrt(power), base);
        if (power > 0x1p24) continue;
        const auto narrow = [](double x) { return static_cast<float>(x); };
        ASSERT_EQ(weft_c_powf(narrow(base), narrow(exponent)), power) << device.name;
        if (base == 2) ASSERT_EQ(weft_c_log2f(narrow(power)), exponent);
        if (base == 10) ASSERT_EQ(weft_c_log10f(narrow(power)), exponent);
        if (exponent == 3) ASSERT_EQ(weft_c_cbrtf(narrow(power)), base);
      }
    }
    double factorial = 1;
    for (int n = 1; n <= 18; factorial *= n++) ASSERT_EQ(weft_c_tgamma(n), factorial);
  }
}

}  // namespace
}  // namespace weft_test
