// Boost.Math's special functions with the default policy, which computes a double in long double.
// REQUIRES: full, boost
// RUN: weft++ --weft-targets=%one_cpu,check -I%inputs %s -o %t && %t
#include "libraries.hpp"

#include <boost/math/special_functions.hpp>

#include <array>

namespace math = boost::math;
using library_test::compare;
using weft::test::between;

int main() {
  const weft::test::trial close{.count = 64, .within = {.absolute = 1e-15, .relative = 1e-13}};
  const between positive(0.1, 30.0), fraction(0.01, 0.99);
  compare(
      "gamma", close,
      [](double a, double x) {
        return std::array{math::tgamma(a - 8), math::lgamma(a), math::digamma(a), math::gamma_p(a, x)};
      },
      positive, positive);
  compare(
      "erf, elliptic and zeta", close,
      [](double p, double x) {
        return std::array{math::erf_inv(p),     math::erfc(x / 4), math::ellint_1(p),
                          math::ellint_2(p, x), math::zeta(x - 9), math::expint(x)};
      },
      fraction, positive);
  compare(
      "Bessel", close,
      [](double v, double x) { return std::array{math::cyl_bessel_j(v / 4, x), math::cyl_bessel_k(v / 4, x)}; },
      positive, positive);
  compare(
      "ibeta", close, [](double a, double b, double x) { return math::ibeta(a, b, x); }, positive, positive, fraction);

  library_test::on_every_device("a domain error", [](const weft::queue& q) {
    weft::buffer<double> out(q, 1);
    return weft::test::throws(weft::errc::kernel_failed, {"domain_error", "Argument outside range [-1, 1]"}, [&] {
      q.for_each(1, [out = out.data(), p = 2.0](std::size_t i) { out[i] = math::erf_inv(p); });
      q.wait();
    });
  });
  return library_test::status;
}
