// weft::philox.
#include "fixture.hpp"

#include <array>
#include <cmath>
#include <random>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(Random);

using Block = std::array<u32, 4>;

TEST_P(Random, GivesThePublishedVectors) {
  // From Random123's kat_vectors.
  const buffer in(q, std::vector<std::pair<Block, std::array<u32, 2>>>{
                         {{}, {}},
                         {{~0U, ~0U, ~0U, ~0U}, {~0U, ~0U}},
                         {{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, {0xa4093822, 0x299f31d0}}});
  EXPECT_TRUE(
      compare(tabulate_on_device(3, [in = in.data()](u32 i) { return philox::block(in[i].first, in[i].second); }),
              std::vector<Block>{{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8},
                                 {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd},
                                 {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}}));
}

TEST_P(Random, SkipsToAnyPosition) {
  const auto skipped = tabulate_on_device(10'000, [](u32 i) {
    philox random(20111115);
    random.discard(i % 7 < i ? i % 7 : i);
    random.discard(i % 7 < i ? i - i % 7 : 0);
    return random();
  });
  philox serial(20111115);
  EXPECT_TRUE(compare(skipped, tabulate(10'000, [&](u32) { return serial(); })));
  EXPECT_EQ(skipped.back(), 1955073260U) << "as C++26 requires of std::philox4x32";
}

TEST_P(Random, DrawsTheSameBitsAsTheHost) {
  EXPECT_TRUE(matches_host(
      [](u32 i) {
        philox random(scramble_wide(i / 8), u64{i % 8} << 31);
        return std::tuple{random.integer(-3, static_cast<int>(i)),
                          random.integer(0U, 0xc0000000),
                          random.integer<u8>(250, 255),
                          random.integer<i64>(INT64_MIN, INT64_MAX),
                          random.integer<u64>(5, u64{3} << 40),
                          random.uniform(),
                          random.uniform(-0.3F, 7.1F),
                          random.bernoulli(0.3F),
                          random.bits64()};
      },
      3000));
}

TEST_P(Random, DrawsTheSameDoublesAsTheHost) {
  const auto draw = [](u64 seed) {
    philox random(seed);
    return std::tuple{random.uniform<double>(), random.uniform(-0.3, 7.1), random.bernoulli(0.7)};
  };
  EXPECT_TRUE(test::compare_with_host(q, draw));
  EXPECT_TRUE(test::compare_with_host(q, [](u64 seed) { return philox(seed).normal<double>(); },
                                      {.within = {.absolute = 1e-13}}));
}

/// Whether counts fit these probabilities, by Pearson's test at about one in a million.
testing::AssertionResult fits(const std::vector<u32>& bins, const std::vector<double>& probabilities) {
  std::vector<double> counts(probabilities.size());
  for (const u32 bin : bins) ++counts.at(bin);
  double statistic = 0;
  for (std::size_t i = 0; i < counts.size(); ++i)
    statistic += std::pow(counts[i] - probabilities[i] * bins.size(), 2) / (probabilities[i] * bins.size());
  return testing::AssertionResult(statistic < 25 + 2.2 * counts.size()) << "the statistic is " << statistic;
}

TEST_P(Random, DrawsHaveTheirDistributions) {
  constexpr u32 count = 30'000;
  const auto drawn = tabulate_on_device(count, [](u32 i) {
    philox random(7, i);
    // A remainder would favour the first third of this range.
    return std::array<u32, 5>{random.integer(0U, 0xbfffffff) >> 30, static_cast<u32>(random.uniform(2.F, 12.F) - 2),
                              random.bernoulli(0.1F), static_cast<u32>(std::clamp(random.normal(4.F, 1.F), 0.F, 7.F)),
                              std::uniform_int_distribution<u32>(0, 4)(random)};
  });
  const auto column = [&](u32 k) { return tabulate(count, [&](u32 i) { return drawn[i][k]; }); };
  const auto below = [](u32 edge) {
    return edge == 0 ? 0 : edge == 8 ? 1 : std::erfc((4.0 - edge) / std::sqrt(2.0)) / 2;
  };
  EXPECT_TRUE(fits(column(0), std::vector(3, 1 / 3.0)));
  EXPECT_TRUE(fits(column(1), std::vector(10, 0.1)));
  EXPECT_TRUE(fits(column(2), {0.9, 0.1}));
  EXPECT_TRUE(fits(column(3), tabulate(8, [&](u32 bin) { return below(bin + 1) - below(bin); })));
  EXPECT_TRUE(fits(column(4), std::vector(5, 0.2)));
}

TEST(RandomOnTheHost, HandlesTheEndsOfItsRanges) {
  philox random(1);
  EXPECT_TRUE(random.bernoulli(1.F) && !random.bernoulli(0.F) && !random.bernoulli(-1.0) && !random.bernoulli(NAN));
  EXPECT_EQ(random.integer(INT32_MIN, INT32_MIN), INT32_MIN);
  for (int turn = 0; turn < 20; ++turn) EXPECT_EQ(random.uniform(1.F, std::nextafter(1.F, 2.F)), 1.F);
  EXPECT_TRUE(throws(errc::invalid_argument, {"min"}, [&] { random.integer(2, 1); }));
}

}  // namespace
}  // namespace weft_test
