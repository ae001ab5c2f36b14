// Counting, searching and comparing, with iota and differences.
#include "algorithms.hpp"

namespace weft_test {
namespace {

ALGORITHM_SUITE(Find);

using std::size_t;

struct Below {
  bool operator()(u32 word) const { return word < limit; }
  u32 limit;
};

TEST_P(Find, AgreesWithTheStandardLibrary) {
  for_trials(20'000, [&](const Trial& trial) {
    const auto words = trial.items([](u32 seed) { return scramble(seed) | 1; });
    Slice in(q, words, trial.offset(0));
    const auto rare = static_cast<u32>(UINT32_MAX / (trial.size + 1));
    for (const Below test : {Below{0}, Below{rare}, Below{UINT32_MAX - rare}}) {
      EXPECT_EQ(weft::find_if(trial.q, in.span(), test), std::ranges::find_if(words, test) - words.begin());
      EXPECT_EQ(weft::count_if(trial.q, in.span(), test), std::ranges::count_if(words, test));
      EXPECT_EQ(weft::any_of(trial.q, in.span(), test), std::ranges::any_of(words, test));
      EXPECT_EQ(weft::all_of(trial.q, in.span(), test), std::ranges::all_of(words, test));
      EXPECT_EQ(weft::none_of(trial.q, in.span(), test), std::ranges::none_of(words, test));
    }
  });
}

TEST_P(Find, AMatchStopsTheOtherGroupsButNotEarlierTiles) {
  const tunables_override always_stops({.max_search_waves = 0});
  const size_t size = is_emulated() ? 150'000 : 30'000'000;
  auto words = filled<u32>(size, 1);
  EXPECT_EQ(weft::find_if(q, words, Below{1}), size);
  for (size_t place = size - 1; place > 1'000; place = place * 2 / 5) {
    q.fill(words.span().subspan(place, 1), 0);
    EXPECT_EQ(weft::find_if(q, words, Below{1}), place);
    EXPECT_TRUE(weft::any_of(q, words, Below{1}));
  }
}

TEST_P(Find, StopsEarly) {
  const auto places = weft::views::tabulate(size_t{1} << 33, [](size_t i) {
    if (i >> 32 != 0) throw std::logic_error("the search went on");
    return i;
  });
  EXPECT_EQ(weft::find(q, places, size_t{12'345}), 12'345);
}

TEST_P(Find, CountsPast32Bits) {
  if (is_emulated() || q.device().target() == target::cpu) GTEST_SKIP() << "it would take seconds on a processor";
  const size_t size = (size_t{1} << 33) + 5;
  EXPECT_EQ(weft::count(q, weft::views::tabulate(size, [](size_t i) { return i != 7; }), true), size - 1);
}

TEST_P(Find, CountsLargeItemsByValueAndProjection) {
  const auto records = tabulate(3'000, [](u32 i) { return record(i % 1'000); });
  const buffer in(q, records);
  EXPECT_EQ(weft::count(q, in, records[1'700].words, &Record::words), 3);
}

TEST_P(Find, MismatchAndEqual) {
  for_trials(60'000, [&](const Trial& trial) {
    auto bytes = trial.items([](u32 seed) { return static_cast<u8>(scramble(seed)); });
    Slice a(q, bytes, trial.offset(0)), b(q, bytes, trial.offset(1));
    EXPECT_TRUE(weft::equal(trial.q, a.span(), b.span()));
    EXPECT_EQ(weft::mismatch(trial.q, a.span(), b.span().first(trial.size / 2)), trial.size / 2);
    if (trial.size == 0) return;
    EXPECT_FALSE(weft::equal(trial.q, a.span(), b.span().first(trial.size - 1)));
    for (const size_t place : {trial.size - 1, scramble(trial.seed) % trial.size}) {
      q.fill(b.span().subspan(place, 1), bytes[place] ^ 1);
      EXPECT_EQ(weft::mismatch(trial.q, a.span(), b.span()), place);
      EXPECT_FALSE(weft::equal(trial.q, a.span(), b.span()));
    }
  });
}

TEST_P(Find, AdjacentDifference) {
  for_trials(10'000, [&](const Trial& trial) {
    auto words = trial.items(scramble);
    Slice in(q, words, trial.offset(0));
    Slice<u32> out(q, trial.size, trial.offset(1));
    weft::adjacent_difference(trial.q, in.span(), out.span());
    weft::adjacent_difference(trial.q, in.span(), weft::view(in.span(), trial.size));
    std::adjacent_difference(words.begin(), words.end(), words.begin());
    EXPECT_TRUE(compare(out.read(), words));
    EXPECT_TRUE(compare(in.read(), words));
  });
}

TEST_P(Find, IotaCountsInTheWiderType) {
  Slice<std::int64_t> out(q, 3'001, 1);
  weft::iota(q, out.span(), INT32_MAX - 5);
  EXPECT_TRUE(compare(out.read(), tabulate(3'001, [](u32 i) { return std::int64_t{INT32_MAX} - 5 + i; })));
}

using Resize = DeviceTest;
WEFT_INSTANTIATE_TEST_SUITE(Resize);

TEST_P(Resize, AgreesWithAVectorAndSeldomMoves) {
  buffer<u32> words;
  std::vector<u32> wanted;
  size_t moves = 0;
  for (u32 step = 0; step < 300; ++step) {
    const size_t size = step % 7 == 6 ? wanted.size() - scramble(step) % 5 : wanted.size() + 1 + scramble(step) % 9;
    const size_t capacity = words.capacity();
    words.resize(q, size, step);
    wanted.resize(size, step);
    moves += words.capacity() != capacity ? 1 : 0;
  }
  EXPECT_TRUE(compare(q.read(words), wanted));
  EXPECT_LT(moves, 20);
  words.shrink_to_fit(q);
  EXPECT_EQ(words.capacity(), wanted.size());
  EXPECT_TRUE(compare(q.read(words), wanted));
}

TEST_P(Resize, LosesNothingWhenMemoryRunsOut) {
  buffer words(q, std::vector<u32>{1, 2, 3});
  EXPECT_TRUE(throws(errc::out_of_memory, {}, [&] { words.resize(q, size_t{1} << 55); }));
  EXPECT_EQ(q.read(words), (std::vector<u32>{1, 2, 3}));
}

}  // namespace
}  // namespace weft_test
