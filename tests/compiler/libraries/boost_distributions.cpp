// Boost.Math's distributions with the default policy. Their quantiles find roots of the special functions.
// REQUIRES: full, boost
// RUN: weft++ --weft-targets=%one_cpu,check -I%inputs %s -o %t && %t
#include "libraries.hpp"

#include <boost/math/distributions.hpp>

#include <array>

namespace math = boost::math;
using library_test::compare;
using weft::test::between;

int main() {
  const weft::test::trial close{.count = 64, .within = {.absolute = 1e-15, .relative = 1e-12}};
  const between positive(0.5, 30.0), fraction(0.01, 0.99);
  compare(
      "closed forms", close,
      [](double scale, double p) {
        const math::normal normal(1, scale);
        const math::weibull weibull(2, scale);
        return std::array{pdf(normal, p), cdf(normal, p), quantile(normal, p), quantile(weibull, p), mean(weibull)};
      },
      positive, fraction);
  compare(
      "chi squared", close, [](double freedom, double p) { return quantile(math::chi_squared(freedom), p); }, positive,
      fraction);
  compare(
      "Student's t", close, [](double freedom, double p) { return quantile(math::students_t(freedom), p); }, positive,
      fraction);
  return library_test::status;
}
