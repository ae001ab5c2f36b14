// Quotients and square roots are the host's, bit for bit, however a device's estimates err.
#include "compiler/devicelib/math/float_format.hpp"
#include "tests/mathematics/played_device.hpp"

#include <gtest/gtest.h>

#include <cmath>

extern "C" {
float weft_c_soft_dividef(float, float), weft_c_refined_dividef(float, float),
    weft_c_refined_divide_by_rootf(float, float);
float weft_c_soft_sqrtf(float), weft_c_refined_sqrtf(float);
double weft_c_soft_divide(double, double), weft_c_refined_divide(double, double);
double weft_c_soft_sqrt(double), weft_c_refined_sqrt(double);
std::uint32_t weft_c_integer_udiv(std::uint32_t, std::uint32_t);
}

namespace weft_test {
namespace {

template <class Real> testing::AssertionResult is_same(Real got, Real expected, Real x, Real y = 0) {
  if (std::isnan(got) ? std::isnan(expected) : Format<Real>::bits_of(got) == Format<Real>::bits_of(expected))
    return testing::AssertionSuccess();
  std::ostringstream text;
  text << std::hexfloat << x << " and " << y << " give " << got << ", not " << expected << ", on the "
       << played_device.name << " device";
  return testing::AssertionFailure() << text.str();
}

template <class Real> void check_quotients(Real (*divide)(Real, Real)) {
  const std::vector<Real> xs = sample_operands<Real>(2), ys = sample_operands<Real>(3);
  for (const PlayedDevice& device : played_devices) {
    played_device = device;
    for (std::size_t i = 0; i < xs.size(); ++i) {
      // The product's quotient is exact or nearly so, and that of the midpoint's lies next to a tie.
      const long double midpoint = (static_cast<long double>(xs[i]) + std::nextafter(xs[i], Real{0})) / 2;
      for (const Real x : {xs[i], ys[i], xs[i] * ys[i], static_cast<Real>(midpoint * ys[i])})
        ASSERT_TRUE(is_same(divide(x, ys[i]), x / ys[i], x, ys[i]));
    }
    ASSERT_EQ(divide(49, 49), 1);
  }
}

template <class Real> void check_roots(Real (*root)(Real)) {
  const std::vector<Real> xs = sample_operands<Real>(2);
  for (const PlayedDevice& device : played_devices) {
    played_device = device;
    for (const Real each : xs)
      for (const Real x : {each, std::fabs(each), each * each, each * std::nextafter(each, Real{0})})
        ASSERT_TRUE(is_same(root(x), std::sqrt(x), x));
  }
}

TEST(Rounding, OfSoftQuotients) {
  check_quotients(weft_c_soft_dividef);
  check_quotients(weft_c_soft_divide);
}

TEST(Rounding, OfRefinedQuotients) {
  check_quotients(weft_c_refined_dividef);
  check_quotients(weft_c_refined_divide);
}

TEST(Rounding, OfSoftRoots) {
  check_roots(weft_c_soft_sqrtf);
  check_roots(weft_c_soft_sqrt);
}

TEST(Rounding, OfRefinedRoots) {
  check_roots(weft_c_refined_sqrtf);
  check_roots(weft_c_refined_sqrt);
}

TEST(Rounding, OfIntegerQuotients) {
  for (const PlayedDevice& device : played_devices) {
    played_device = device;
    for (std::uint64_t each = 1; each <= UINT32_MAX; each += 1 + each / 5000) {
      const auto divisor = static_cast<std::uint32_t>(each), multiple = UINT32_MAX / divisor * divisor;
      for (const std::uint32_t dividend : {divisor - 1, divisor, multiple - 1, multiple, UINT32_MAX})
        ASSERT_EQ(weft_c_integer_udiv(dividend, divisor), dividend / divisor) << dividend << " / " << divisor;
    }
  }
}

TEST(Rounding, OfAQuotientByARoot) {
  const std::vector<float> xs = sample_operands<float>(2), ys = sample_operands<float>(3);
  for (const PlayedDevice& device : played_devices) {
    played_device = device;
    for (std::size_t i = 0; i < xs.size(); ++i)
      ASSERT_TRUE(is_same(weft_c_refined_divide_by_rootf(xs[i], ys[i]), xs[i] / std::sqrt(ys[i]), xs[i], ys[i]));
  }
}

}  // namespace
}  // namespace weft_test
