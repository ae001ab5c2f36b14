#include "algorithms.hpp"

#include <cmath>

namespace weft_test {
namespace {

ALGORITHM_SUITE(Histogram);

/// `bin_of` is the host's rule, and `how` the algorithm's last arguments.
template <class Count, class T, class BinOf, class... How>
void check(const Trial& trial, const std::vector<T>& items, std::size_t bins, const BinOf& bin_of, How... how) {
  Slice in(trial.q, items, trial.offset(0));
  Slice<Count> counts(trial.q, bins, trial.offset(1));
  weft::histogram(trial.q, in.span(), counts.span(), how...);
  std::vector<Count> wanted(bins);
  for (const T item : items)
    if (const auto bin = static_cast<std::size_t>(bin_of(item)); bin < bins) ++wanted[bin];
  EXPECT_TRUE(compare(counts.read(), wanted));
}

TEST_P(Histogram, Bytes) {
  for_trials(100'000, [](const Trial& trial) {
    const auto bytes = trial.items([&](u32 seed) { return static_cast<u8>(scramble(seed) | trial.seed % 3 * 0x7f); });
    check<u32>(trial, bytes, trial.seed % 4 == 3 ? 200 : 256, std::identity{});
  });
}

TEST_P(Histogram, ByAFunctionIntoFewOrManyBins) {
  for_trials(20'000, [](const Trial& trial) {
    const u32 bins = std::array{1, 7, 1000, 5000, 70'000}[trial.seed % 5];
    const auto bin_of = [bins](u32 word) { return static_cast<i32>(word % (bins + 4)) - 2; };
    check<u64>(trial, trial.items(scramble), bins, bin_of, bin_of);
  });
}

TEST_P(Histogram, EvenBinsOfIntegersAreExact) {
  for_trials(10'000, [](const Trial& trial) {
    const i64 width = 1 + (scramble_wide(trial.seed) >> (2 + trial.seed * 13 % 60)), lower = -width / 3;
    const i64 bins = 1 + scramble(trial.seed) % 300;
    __extension__ using wide = __int128;
    // Items lie at the bins' edges.
    const auto items = trial.items([&](u32 seed) {
      return lower + static_cast<i64>(wide{width} * (scramble(seed) % (bins + 1)) / bins) + seed % 3 - 1;
    });
    const auto bin_of = [&](i64 item) { return item < lower ? -1 : wide{item - lower} * bins / width; };
    check<u32>(trial, items, bins, bin_of, lower, lower + width);
  });
}

TEST_P(Histogram, EvenBinsOfFloats) {
  const std::vector<float> items = {-1, -1.001F, -0.F, 0.49F, 0.5F, std::nextafter(1.F, 0.F), 1, NAN, INFINITY};
  buffer<u32> counts(q, 4);
  weft::histogram(q, buffer(q, items), counts, -1, 1.F);
  EXPECT_TRUE(compare(q.read(counts), std::vector<u32>{1, 0, 2, 2}));
}

/// The bounds and the items are whole multiples of `unit`, so integers give the host's bins exactly.
template <class T> void check_edges(const Trial& trial, i64 lower, i64 width, double unit) {
  const i64 bins = trial.seed % 5 == 4 ? 70'001 : 1 + scramble(trial.seed) % 300;
  __extension__ using wide = __int128;
  const auto items = trial.items([&](u32 seed) {
    const i64 reach = i64{1} << scramble(~seed) % std::bit_width(u64(width));
    const i64 edge = lower + static_cast<i64>(wide{width} * (scramble(seed) % (bins + 1)) / bins);
    const i64 near_edge = edge + (i64{seed % 3} - 1) * reach;
    return static_cast<T>(static_cast<long double>(near_edge) * unit);
  });
  const auto bin_of = [&](T item) {
    const auto units = static_cast<i64>(static_cast<long double>(item) / unit);
    return units < lower ? -1 : wide{units - lower} * bins / width;
  };
  check<u32>(trial, items, bins, bin_of, lower * unit, (lower + width) * unit);
}

TEST_P(Histogram, RealBoundsAreExact) {
  for_trials(3'000, [&](const Trial& trial) {
    const i64 width = 1 + (scramble_wide(trial.seed) >> (12 + trial.seed * 13 % 48));
    const i64 lower = trial.seed % 3 == 0 ? width : -width / 3;
    check_edges<float>(trial, lower, width, std::ldexp(1.0, std::array{-149, -30, 0, 74}[trial.seed % 4]));
    check_edges<i32>(trial, lower, width, std::ldexp(1.0, std::min(0, 29 - int(std::bit_width(u64(width))))));
    check_edges<double>(trial, lower, width, std::ldexp(1.0, std::array{-40, 970, -1074}[trial.seed % 3]));
  });
}

TEST_P(Histogram, BoundsOfAnyMagnitude) {
  const auto count = [&]<class T>(const std::vector<T>& items, std::size_t bins, auto lower, auto upper) {
    buffer<u32> counts(q, bins);
    weft::histogram(q, buffer(q, items), counts, lower, upper);
    return q.read(counts);
  };
  using counts = std::vector<u32>;
  EXPECT_EQ(count(tabulate(490, [](i32 i) { return i; }), 10, 0.0, 490.0), counts(10, 49));
  const std::vector<i32> words = {INT32_MIN, -1, 0, 1, INT32_MAX};
  EXPECT_EQ(count(words, 4, -1e300, 1e300), (counts{0, 2, 3, 0}));
  EXPECT_EQ(count(words, 2, 0.25, 0.75), (counts{0, 0}));
  EXPECT_EQ(count(words, 2, 1e20, 1e21), (counts{0, 0}));
  // The middle edge is just above 1, and then just below it.
  EXPECT_EQ(count(words, 2, 1e-300, 2.0), (counts{1, 0}));
  EXPECT_EQ(count(words, 2, -1e-300, 2.0), (counts{1, 1}));
  constexpr float most = std::numeric_limits<float>::max();
  const std::vector<float> reals = {-INFINITY, -most, -0x1p-149F, 0, 0x1p24F, most, INFINITY, NAN};
  EXPECT_EQ(count(reals, 2, -most, most), (counts{2, 2}));
  EXPECT_EQ(count(reals, 2, -1e300, 1e300), (counts{2, 3}));
  EXPECT_EQ(count(reals, 1, 1, (1 << 24) + 1), counts{1});
  EXPECT_EQ(count(reals, 2, -1, 1), (counts{1, 1}));
}

TEST_P(Histogram, RefusesBadArguments) {
  auto counts = filled(4, 9U);
  const auto items = filled(10, 0.F);
  EXPECT_TRUE(throws(errc::invalid_argument, {"lower bound"}, [&] { weft::histogram(q, items, counts, 1.F, 1.F); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"finite"}, [&] { weft::histogram(q, items, counts, 0.F, INFINITY); }));
  const std::span bytes(reinterpret_cast<u8*>(counts.data()), 3);
  EXPECT_TRUE(throws(errc::invalid_argument, {"overlap"}, [&] { weft::histogram(q, bytes, counts); }));
  EXPECT_TRUE(compare(q.read(counts), std::vector(4, 9U)));
}

}  // namespace
}  // namespace weft_test
