// reduce, transform_reduce, the extremes and segmented_reduce.
#include "algorithms.hpp"

#include <cmath>

namespace weft_test {
namespace {

ALGORITHM_SUITE(Reduce);

TEST_P(Reduce, Sums) {
  for_trials(40'000, [&](const Trial& trial) {
    const auto words = trial.items(scramble);
    Slice in(q, words, trial.offset(0));
    EXPECT_EQ(weft::reduce(trial.q, in.span(), 7U), std::accumulate(words.begin(), words.end(), 7U));
  });
}

TEST_P(Reduce, KeepsOrder) {
  for_trials(20'000, [&](const Trial& trial) {
    const auto maps = trial.items(affine);
    Slice in(q, maps, trial.offset(0));
    EXPECT_EQ(weft::reduce(trial.q, in.span(), affine(1), Compose{}),
              std::accumulate(maps.begin(), maps.end(), affine(1), Compose{}));
  });
}

TEST_P(Reduce, BytesAddUpInTheTypeOfInitOrOfTheResult) {
  for_trials(100'000, [&](const Trial& trial) {
    const auto bytes = trial.items([](u32 seed) { return static_cast<u8>(scramble(seed)); });
    Slice in(q, bytes, trial.offset(0));
    const u64 wanted = std::accumulate(bytes.begin(), bytes.end(), u64{0});
    EXPECT_EQ(weft::reduce(trial.q, in.span(), u64{0}), wanted);
    buffer<u64> total(q, 1);
    weft::reduce_async(trial.q, in.span(), total, u8{0});
    EXPECT_EQ(q.read(total)[0], wanted);
  });
}

TEST_P(Reduce, BigItems) {
  const auto join = [](Record a, const Record& b) {
    for (u32 i = 1; i < a.words.size(); ++i) a.words[i] += b.words[i];
    return a;
  };
  for_trials(2'000, [&](const Trial& trial) {
    const auto records = trial.items(record);
    Slice in(q, records, trial.offset(0));
    EXPECT_EQ(weft::reduce(trial.q, in.span(), record(1), join),
              std::accumulate(records.begin(), records.end(), record(1), join));
  });
}

TEST_P(Reduce, FloatsGiveTheSameBitsOnEveryRun) {
  const auto values = tabulate(is_emulated() ? 70'001 : 3'000'001, [](u32 i) { return scramble(i) * 0x1p-32F; });
  const buffer in(q, values);
  const auto total = weft::reduce(q, in, 0);
  static_assert(std::is_same_v<decltype(total), const float>);
  EXPECT_NEAR(total, std::accumulate(values.begin(), values.end(), 0.0), total * 1e-5);
  auto later = filled(1, 0.F);
  for (int run = 0; run < 3; ++run) {
    weft::reduce_async(q, in, later, 0);
    EXPECT_EQ(q.read(later)[0], total);
  }
}

TEST_P(Reduce, InnerProductMultipliesInTheTypeOfInit) {
  for_trials(20'000, [&](const Trial& trial) {
    const auto a = trial.items(scramble), b = trial.items([](u32 seed) { return ~seed; });
    Slice first(q, a, trial.offset(0)), second(q, b, trial.offset(1));
    const std::vector<u64> wide(a.begin(), a.end());
    EXPECT_EQ(weft::transform_reduce(trial.q, first.span(), second.span(), u64{3}),
              std::inner_product(wide.begin(), wide.end(), b.begin(), u64{3}));
  });
}

TEST_P(Reduce, TransformsItemsOfAnOddSize) {
  const auto to_map = [salt = 9U](Colour colour) { return affine(colour.red + colour.green * colour.blue + salt); };
  for_trials(20'000, [&](const Trial& trial) {
    const auto colours = trial.items([](u32 seed) { return Colour(scramble(seed)); });
    Slice in(q, colours, trial.offset(0));
    Affine wanted = affine(1);
    for (const Colour colour : colours) wanted = Compose{}(wanted, to_map(colour));
    EXPECT_EQ(weft::transform_reduce(trial.q, in.span(), affine(1), Compose{}, to_map), wanted);
  });
}

TEST_P(Reduce, ExtremesAreTheFirstOfTheirValue) {
  for_trials(20'000, [&](const Trial& trial) {
    const auto values = trial.items([](u32 seed) { return static_cast<float>(scramble(seed) % 3000); });
    Slice in(q, values, trial.offset(0));
    EXPECT_EQ(weft::min_element(trial.q, in.span()), std::ranges::min_element(values) - values.begin());
    EXPECT_EQ(weft::max_element(trial.q, in.span()), std::ranges::max_element(values) - values.begin());
  });
}

TEST_P(Reduce, ExtremesPassOverNans) {
  const buffer values(q, std::vector<float>{NAN, 2, -1, NAN, 5, 5, -1});
  EXPECT_EQ(weft::min_element(q, values), 2);
  EXPECT_EQ(weft::max_element(q, values), 4);
  EXPECT_EQ(weft::max_element(q, filled<float>(100, NAN)), 0);
}

TEST_P(Reduce, Segments) {
  for_trials(20'000, [&](const Trial& trial) {
    const auto maps = trial.items(affine);
    // Empty, short and long segments, which need not cover the input.
    std::vector<u32> offsets = {static_cast<u32>(trial.size / 50)};
    std::vector<Affine> wanted;
    for (u32 draw = trial.seed; offsets.back() < trial.size - trial.size / 50;) {
      draw = scramble(draw);
      const u32 start = offsets.back(), length = draw / 64 % (draw % 64 == 0 ? trial.size : 1 << draw % 9);
      offsets.push_back(std::min<u32>(start + length, trial.size));
      wanted.push_back(std::accumulate(maps.begin() + start, maps.begin() + offsets.back(), affine(1), Compose{}));
    }
    Slice in(q, maps, trial.offset(0));
    Slice<Affine> out(q, wanted.size(), trial.offset(1));
    weft::segmented_reduce(trial.q, in.span(), buffer(q, offsets), out.span(), affine(1), Compose{});
    EXPECT_TRUE(compare(out.read(), wanted));
  });
}

TEST_P(Reduce, BadOffsetsWriteNothing) {
  const auto in = filled(10, affine(0));
  Slice<Affine> out(q, 2, 0);
  const auto run = [&](const std::vector<u32>& offsets) {
    weft::segmented_reduce(q, in, buffer(q, offsets), out.span(), affine(1), Compose{});
    q.wait();
  };
  EXPECT_TRUE(throws(errc::invalid_argument, {"2 segments need 3 offsets"}, [&] { run({0, 10}); }));
  EXPECT_TRUE(throws(errc::kernel_failed, {"must not fall"}, [&] { run({0, 5, 4}); }));
  EXPECT_TRUE(throws(errc::kernel_failed, {"within the input"}, [&] { run({0, 5, 11}); }));
  out.read(0);
}

TEST_P(Reduce, RefusesBadRanges) {
  auto words = filled(10, 1U);
  const std::vector<u32> host(10);
  EXPECT_TRUE(throws(errc::invalid_argument, {"weft::reduce", "overlap"},
                     [&] { weft::reduce_async(q, words, words.span().last(1), 0U); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"the result has 2 elements"},
                     [&] { weft::reduce_async(q, words.span().first(5), words.span().last(2), 0U); }));
  EXPECT_TRUE(
      throws(errc::invalid_argument, {"weft::reduce", "the input"}, [&] { weft::reduce(q, std::span(host), 0U); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"the first input is 10", "the second input is 9"},
                     [&] { weft::transform_reduce(q, words, words.span().first(9), 0U); }));
  EXPECT_TRUE(compare(q.read(words), std::vector(10, 1U)));
}

}  // namespace
}  // namespace weft_test
