// The functions of <cmath> for `long double`, against glibc's for binary128.
#include "tests/mathematics/played_device.hpp"
#include "tests/mathematics/soft_formats.hpp"

#ifdef WEFT_HAS_QUADRUPLE

#define DECLARE(name, Parameters, HostParameters)                                      \
  extern "C" Uint128 weft_c_x87_##name Parameters, weft_c_binary128_##name Parameters; \
  extern "C" Quadruple host_##name HostParameters asm(#name "f128");

#define UNARY_TEST(name, ...)                                                  \
  DECLARE(name, (Uint128), (Quadruple))                                        \
  TEST(LongDouble, name) {                                                     \
    check([](Uint128 x, Uint128) { return weft_c_x87_##name(x); },             \
          [](Uint128 x, Uint128) { return weft_c_binary128_##name(x); },       \
          [](Quadruple x, Quadruple) { return host_##name(x); }, __VA_ARGS__); \
  }

#define BINARY_TEST(name, ulps)                             \
  DECLARE(name, (Uint128, Uint128), (Quadruple, Quadruple)) \
  TEST(LongDouble, name) { check(weft_c_x87_##name, weft_c_binary128_##name, host_##name, ulps); }

namespace weft_test {
namespace {

using Function = Uint128 (*)(Uint128, Uint128);
using Reference = Quadruple (*)(Quadruple, Quadruple);
using Quad = OnHost<Binary128, Quadruple>;

template <class H> void check_format(Function function, Reference reference, unsigned ulps, bool cancels) {
  played_device = played_devices[1];
  std::vector<Uint128> xs = H::operands(2, 300), ys = H::operands(3, 300);
  // The neighbours of multiples of pi/2 lose the most bits in reduction.
  const Quadruple half_pi = Quad::real(Uint128{0x3fff921fb54442d1} << 64 | 0x8469898cc51701b8);
  Quadruple multiple = 1;
  while (multiple < 1e30) {
    xs.push_back(H::bits(static_cast<H::Real>(half_pi * multiple)));
    ys.push_back(ys[xs.size() / 2]);
    multiple = multiple * 3 + 1;
  }
  for (std::size_t i = 0; i < xs.size(); ++i) {
    const Uint128 got = function(xs[i], ys[i]);
    const Uint128 expected = H::bits(static_cast<H::Real>(reference(H::real(xs[i]), H::real(ys[i]))));
    // Next to its zeros among the negative numbers, only the absolute error of lgamma is small.
    const auto error = H::real(got) - H::real(expected);
    if (cancels && H::real(xs[i]) < -2 && error < 0x1p-112 && error > -0x1p-112) continue;
    ASSERT_TRUE(H::distance(got, expected) <= ulps)
        << H::text(xs[i]) << " and " << H::text(ys[i]) << " give " << H::text(got) << ", not " << H::text(expected);
  }
}

/// `ulps` is for binary128, where it includes the reference's own error. For x87, an inexact function may be one off.
void check([[maybe_unused]] Function x87, Function binary128, Reference reference, unsigned ulps,
           bool cancels = false) {
#ifdef WEFT_HAS_X87
  check_format<OnHost<X87, long double>>(x87, reference, std::min(ulps, 1U), cancels);
#endif
  check_format<Quad>(binary128, reference, ulps, cancels);
}

}  // namespace

UNARY_TEST(exp, 1)
UNARY_TEST(exp2, 1)
UNARY_TEST(exp10, 4)
UNARY_TEST(expm1, 2)
UNARY_TEST(log, 1)
UNARY_TEST(log2, 2)
UNARY_TEST(log10, 2)
UNARY_TEST(log1p, 2)
UNARY_TEST(cbrt, 1)
UNARY_TEST(sin, 1)
UNARY_TEST(cos, 1)
UNARY_TEST(tan, 1)
UNARY_TEST(asin, 1)
UNARY_TEST(acos, 1)
UNARY_TEST(atan, 1)
UNARY_TEST(sinh, 2)
UNARY_TEST(cosh, 2)
UNARY_TEST(tanh, 2)
UNARY_TEST(asinh, 4)
UNARY_TEST(acosh, 4)
UNARY_TEST(atanh, 4)
UNARY_TEST(erf, 1)
UNARY_TEST(erfc, 5)
UNARY_TEST(tgamma, 8)
UNARY_TEST(lgamma, 8, true)
UNARY_TEST(logb, 0)
BINARY_TEST(pow, 16)
BINARY_TEST(hypot, 1)
BINARY_TEST(atan2, 2)
BINARY_TEST(fdim, 1)

}  // namespace weft_test

#endif
