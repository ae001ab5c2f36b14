// Operations that must round as the host's do, on the operands where drivers and refinements go wrong.
#include "fixture.hpp"

#include <array>
#include <bit>
#include <cmath>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(Arithmetic);

/// From 1 to 4: first those around powers of two, and in the end every one.
constexpr float from_one_to_four(u32 i) {
  const u32 steps = i < 1024 ? (i / 512 << 23) + i % 512 - 256 : i * 0x9e3779b1U;
  return std::bit_cast<float>(0x3f800000 + steps % (1U << 24));
}

TEST_P(Arithmetic, KeepsTheCorrectionOfACompensatedSum) {
  EXPECT_TRUE(matches_host([](u32 i) {
    float sum = 1e8F, lost = 0;
    for (u32 k = 0; k < 5 + i % 7; ++k) {
      const float term = static_cast<float>(scramble(i + k) % 7) - lost, next = sum + term;
      lost = (next - sum) - term;
      sum = next;
    }
    return std::pair(sum, lost);
  }));
}

TEST_P(Arithmetic, DividesByConstantsWithOneRounding) {
  EXPECT_TRUE(matches_host([](u32 i) {
    const auto x = static_cast<float>(i);
    return std::array{x / 3, x / 0.7F, x / -1e10F, 7 / (x + 1), x * 0.1F / 9, std::fma(x * 0.1F, 7.F, -x)};
  }));
}

TEST_P(Arithmetic, ZeroOverItselfIsNotOne) {
  EXPECT_TRUE(matches_host([](u32 i) {
    const auto x = static_cast<float>(i % 3);
    return x / x == 1;  // NOLINT(misc-redundant-expression): it is what is tested
  }));
}

TEST_P(Arithmetic, RoundsALargeWordOnce) {
  EXPECT_TRUE(matches_host([](u32 i) { return static_cast<float>(0x8000'0000U + i); }, 1000));
}

TEST_P(Arithmetic, QuotientsAndRootsAreCorrectlyRounded) {
  EXPECT_TRUE(matches_host(
      [](u32 i) {
        const float x = from_one_to_four(i), a = from_one_to_four(scramble(i));
        const float tiny = x * 0x1p-120F, huge = x * 0x1p124F;
        return std::array{1 / x,
                          a / x,
                          a * 0x1p100F / huge,
                          std::sqrt(a),
                          1 / std::sqrt(x),
                          a / std::sqrt(x * 4),
                          a / std::sqrt(tiny),
                          -a / std::sqrt(huge)};
      },
      full_tests_wanted() ? (1U << 24) + 1024 : 1U << 16));
}

TEST_P(Arithmetic, QuotientsAndRootsOfDoublesAreCorrectlyRounded) {
  EXPECT_TRUE(matches_host(
      [](u32 i) {
        // A product with a reciprocal gets 49 / 49 wrong.
        const double whole = i + 1, same = std::bit_cast<double>(std::bit_cast<u64>(whole) ^ scramble(i) / ~0U);
        const auto any = [](u32 seed) {
          return std::bit_cast<double>(scramble_wide(seed) % 0x7fe0'0000'0000'0000 + (u64{1} << 52));
        };
        const double near_one = std::bit_cast<double>(scramble_wide(i) >> 12 | u64{0x3ff} << 52);
        return std::array{whole / same, 3 * whole / near_one, any(i) / near_one, std::sqrt(any(~i)),
                          std::sqrt(whole * same)};
      },
      full_tests_wanted() ? 1U << 20 : 1U << 14));
}

TEST_P(Arithmetic, DivisionByRootsOfSpecialValues) {
  EXPECT_TRUE(matches_host(
      [](u32 i) {
        constexpr float values[] = {0.F, -0.F, 4.F, -4.F, INFINITY, -INFINITY, NAN};
        const float quotient = values[i % 7] / std::sqrt(values[i / 7]);
        return std::isnan(quotient) ? 1 : std::bit_cast<u32>(quotient);
      },
      49));
}

template <class Real> std::array<u64, 5> convert_and_narrow(u32 i) {
  const auto x = static_cast<Real>(scramble_wide(i) >> (1 + i % 63)) * Real{0.75};
  const auto twice = static_cast<u64>(x * 2);
  const auto negative = static_cast<i64>(-x);
  return {twice, static_cast<u64>(negative), i - static_cast<u32>(static_cast<u64>(x)),
          i + static_cast<u32>(static_cast<i64>(x / -2)), static_cast<u16>(static_cast<u64>(x / 4))};
}

TEST_P(Arithmetic, FloatsConvertTo64BitsThatAreThenNarrowed) {
  EXPECT_TRUE(matches_host([](u32 i) { return convert_and_narrow<float>(i); }, 2000));
}

TEST_P(Arithmetic, DoublesConvertTo64BitsThatAreThenNarrowed) {
  EXPECT_TRUE(matches_host([](u32 i) { return convert_and_narrow<double>(i); }, 2000));
}

}  // namespace
}  // namespace weft_test
