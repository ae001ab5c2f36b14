// `double` works on every device. An entry of CMakeLists.txt runs these again with fp64 hidden, and so in software.
#include "fixture.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <limits>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(Doubles);

/// Special values, and then numbers of any size and of modest sizes.
double operand(u32 i) {
  using limits = std::numeric_limits<double>;
  constexpr double special[] = {
      0, -0.0, 1, -2.5, limits::min(), limits::max(), -limits::infinity(), limits::quiet_NaN()};
  const u64 bits = scramble_wide(i), modest = (bits & 0x81ff'ffff'ffff'ffff) + (u64{0x3f0} << 52);
  return i < 8 ? special[i] : std::bit_cast<double>(i % 4 == 0 ? bits : modest);
}

TEST_P(Doubles, ArithmeticIsTheHosts) {
  EXPECT_TRUE(matches_host([may_flush = GetParam().has(feature::fp64)](u32 i) {
    // Software keeps denormals, which a device's own arithmetic may flush.
    const auto bits_of = [&](double result) {
      const auto bits = std::bit_cast<u64>(result);
      return std::isnan(result) ? 1 : may_flush && (bits >> 52 & 0x7ff) == 0 ? bits >> 63 << 63 : bits;
    };
    const double x = operand(i < 64 ? i / 8 : i), y = operand(i < 64 ? i % 8 : ~i), small = std::fabs(x) < 1e9 ? x : 3;
    return std::array{bits_of(x - y),
                      bits_of(x * y),
                      bits_of(x / y),
                      bits_of(std::sqrt(x)),
                      bits_of(std::fma(x, y, 0.1)),
                      bits_of(std::ceil(x)),
                      bits_of(std::round(y)),
                      bits_of(std::fmin(x, 0.5)),
                      bits_of(static_cast<float>(small + 0x1p-40)),
                      bits_of(static_cast<double>(scramble_wide(i))),
                      bits_of(static_cast<i32>(scramble(i))),
                      static_cast<u64>(static_cast<i64>(small * 0x1p32)),
                      u64{x < y} + 2 * u64{x == y} + 4 * u64{!(x <= y)}};
  }));
}

TEST_P(Doubles, FloatsCompareWithConstantsExactly) {
  EXPECT_TRUE(matches_host(
      [](u32 i) {
        const auto x = std::bit_cast<float>(std::bit_cast<u32>(0.1F) + i - 2);
        return std::array<u32, 5>{x < 0.1, x <= 0.1, x > 0.1, !(x >= 0.1), -x < -0.1};
      },
      5));
}

TEST_P(Doubles, FunctionsHaveTheirPrecision) {
  const auto function = [](u32 i) { return std::exp(0.1 * i) * (2 + std::sin(1e10 * i)); };
  const std::vector<double> got = tabulate_on_device(100, function);
  for (u32 i = 0; i < got.size(); ++i) EXPECT_NEAR(got[i] / function(i), 1, 2e-15) << i;
}

TEST_P(Doubles, AddAtomically) {
  WEFT_SKIP_WITHOUT(int64_atomics);
  buffer sum = filled(1, 0.0);
  q.for_each(100, [sum = sum.data()](std::size_t i) { atomic_add(*sum, 1 + 0x1p-40 * static_cast<double>(i)); });
  EXPECT_EQ(q.read(sum)[0], 100 + 0x1p-40 * 4950);
}

}  // namespace
}  // namespace weft_test
