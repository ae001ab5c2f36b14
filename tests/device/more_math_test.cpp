// <bit>, the rest of <cmath>, and the named approximations.
#include "fixture.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <numbers>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(MoreMath);

template <class T> auto bit_functions(T x, int turn) {
  return std::tuple{std::popcount(x),       std::countl_zero(x),   std::countl_one(x),
                    std::countr_zero(x),    std::countr_one(x),    std::bit_width(x),
                    std::has_single_bit(x), std::bit_floor(x),     std::bit_ceil(static_cast<T>(x >> 1)),
                    std::rotl(x, turn / 2), std::rotr(x, turn / 2)};
}

TEST_P(MoreMath, BitFunctionsOfEveryWidth) {
  EXPECT_TRUE(test::compare_with_host(q, [](u8 a, u16 b, u32 c, u64 d, int turn) {
    return std::tuple{
        bit_functions(a, turn), bit_functions(b, turn), bit_functions(c, turn), bit_functions(d, turn),
        __builtin_bswap16(b),   __builtin_bswap32(c),   __builtin_bswap64(d),   std::bit_cast<std::array<u16, 4>>(d)};
  }));
}

TEST_P(MoreMath, InterpolationAndDistance) {
  const test::between small(-10.F, 10.F);
  const auto compute = [](float x, float y, float z) {
    float sine = 0, cosine = 0;
    __builtin_sincosf(x, &sine, &cosine);
    return std::array{std::lerp(x, y, z / 10), std::hypot(x, y, z), sine, cosine};
  };
  EXPECT_TRUE(test::compare_with_host(q, compute, {.within = {.ulps = 8, .absolute = 1e-5}}, small, small, small));
}

TEST_P(MoreMath, SpecialFunctionsOfCxx17) {
#ifdef __cpp_lib_math_special_functions
  const auto compute = [](double x, unsigned n) {
    return std::array{std::assoc_laguerre(n, 2, x),
                      std::assoc_legendre(n + 1, 1, x),
                      std::beta(x, 2.5),
                      std::comp_ellint_1(x),
                      std::ellint_2(x, 1.0),
                      std::expint(x),
                      std::hermite(n, x),
                      std::cyl_bessel_j(x, 3.0 + n),
                      std::sph_legendre(n + 1, 1, x)};
  };
  EXPECT_TRUE(test::compare_with_host(q, compute, {.count = 100, .within = {.absolute = 1e-11, .relative = 1e-11}},
                                      test::between(0.05, 0.95), test::between(0U, 8U)));
#else
  GTEST_SKIP() << "this standard library has none";
#endif
}

/// The bounds of docs/reference/mathematics.md.
TEST_P(MoreMath, ApproximationsKeepTheirBounds) {
  constexpr float pi = std::numbers::pi_v<float>;
  const auto waves = [](float x) {
    return std::array{fast::sin(x), fast::cos(x), fast::tan(x / 4), fast::tanh(4 * x)};
  };
  EXPECT_TRUE(test::compare_with_host(q, waves, {.within = {.absolute = 0x1p-10}}, test::between(-pi, pi)));
  const auto powers = [](float x, float y) {
    const float positive = std::exp2(y);
    return std::array{fast::exp(x),
                      fast::exp2(x),
                      fast::sqrt(positive),
                      fast::rsqrt(positive),
                      fast::divide(x, positive),
                      fast::pow(positive, x / 80)};
  };
  EXPECT_TRUE(test::compare_with_host(q, powers, {.within = {.relative = 0x1p-14}}, test::between(-80.F, 80.F),
                                      test::between(-30.F, 30.F)));
  const auto logarithms = [](float x) { return std::array{fast::log(x), fast::log2(x), fast::log2(x * 1e20F)}; };
  EXPECT_TRUE(
      test::compare_with_host(q, logarithms, {.within = {.ulps = 8, .absolute = 0x1p-20}}, test::between(0.01F, 4.F)));
}

// A barrier that may be skipped, and `_Float16`, each give some targets a second copy of the kernel.
TEST_P(MoreMath, ApproximationsSurviveInEveryVariant) {
  buffer values(q, std::vector{1.F, 2.F});
  q.launch(grid{2, 2}, [values = values.data()] {
    if (group_id().x == 1) return;
    const float own = values[group::rank()];
    group::barrier();
    values[1 - group::rank()] = fast::exp2(own);
  });
  q.for_each(2, [values = values.data()](std::size_t i) {
    const auto narrow = static_cast<_Float16>(values[i]);
    values[i] = fast::exp2(static_cast<float>(static_cast<_Float16>(narrow + narrow)));
  });
  EXPECT_TRUE(compare(q.read(values), std::vector{256.F, 16.F}, {.relative = 0x1p-8}));
}

}  // namespace
}  // namespace weft_test
