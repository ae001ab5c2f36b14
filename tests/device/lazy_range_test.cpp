// The algorithms on ranges that are not contiguous.
#include "algorithms.hpp"

#include <list>
#include <memory_resource>
#include <ranges>

namespace weft_test {
namespace {

ALGORITHM_SUITE(LazyRanges);

using std::size_t, std::views::transform;

struct Particle {
  u32 id;
  float mass;
  friend bool operator==(const Particle&, const Particle&) = default;
};

Particle particle(u32 seed) { return {seed, static_cast<float>(scramble(seed) % 50)}; }

template <class Range> auto collect(Range&& range) {
  std::vector<weft::detail::copy_of<std::ranges::range_value_t<Range>>> items;
  for (auto&& item : range) items.push_back(item);
  return items;
}

/// Shows the first of every two items. Its iterators point to it, as those of the standard views do.
class EveryOther {
 public:
  explicit EveryOther(std::span<const u32> items)
      : places_(std::views::iota(0, int(items.size() / 2)), At{items.data()}) {}
  auto begin() const { return places_.begin(); }
  auto end() const { return places_.end(); }

 private:
  struct At {
    u32 operator()(int i) const { return items[2 * i]; }
    const u32* items;
  };

  std::ranges::transform_view<std::ranges::iota_view<int, int>, At> places_;
};

static_assert(weft::any_range<buffer<int>&> && weft::any_range<weft::strided_view<int, 1>> &&
              !weft::any_range<weft::view<int, 2>> && !weft::any_range<int*>);
static_assert(weft::detail::host_container<std::array<int, 3>&> && weft::detail::host_container<std::vector<int>> &&
              !weft::detail::host_container<std::pmr::vector<int>>);
static_assert(std::ranges::random_access_range<decltype(weft::views::zip(std::span<const int>(), std::span<float>()))>);

/// Unwraps a view of host memory as an algorithm would, and reads it through the accessor.
template <class Range> void expect_same_items(Range range) {
  using namespace weft::detail::algorithms;
  const auto items = accessor_of(range);
  ASSERT_EQ(size_of(range), collect(range).size());
  for (size_t i = 0; const auto& wanted : collect(range)) {
    EXPECT_EQ(load_item(items, i), wanted) << i;
    EXPECT_EQ(load_item(items + i++, 0), wanted) << i;
  }
}

TEST(RangeViews, UnwrapToTheSameItems) {
  using std::views::drop, std::views::iota, std::views::reverse, std::views::take, std::views::values;
  // As far as the compiler knows, these containers could be in unified memory.
  std::pmr::vector<u32> words(20);
  std::iota(words.begin(), words.end(), 100);
  const std::pmr::vector<std::pair<int, char>> pairs{{1, 'a'}, {2, 'b'}, {3, 'c'}};
  const auto scaled = transform([by = 3U](u32 x) { return x * by; });
  expect_same_items(iota(-3, 4) | reverse);
  expect_same_items(iota(std::uint64_t{1} << 40, (std::uint64_t{1} << 40) + 3));
  expect_same_items(words | scaled | drop(3) | take(11) | reverse | scaled | weft::views::stride(3));
  expect_same_items(words | scaled | drop(30));
  expect_same_items(pairs | values);
  expect_same_items(std::ranges::subrange(words.rbegin() + 2, words.rend()));
  expect_same_items(weft::views::zip(words, iota(0, 7), words | reverse) | drop(2));
  expect_same_items(weft::views::zip(words, iota(0, 7)) | values);
  expect_same_items(iota(0U, 5U) | transform(particle) | transform(&Particle::id));
  expect_same_items(EveryOther(words));
  EXPECT_EQ(collect(weft::views::stride(iota(0, 7), 3)), (std::vector{0, 3, 6}));
  EXPECT_EQ(collect(weft::views::stride(iota(0, 7), SIZE_MAX)), std::vector{0});
  EXPECT_THROW(weft::views::stride(words, 0), weft::error);
}

TEST_P(LazyRanges, ReduceFusesStandardViews) {
  for_trials(30'000, [&](const Trial& trial) {
    const auto words = trial.items(scramble);
    Slice in(q, words, trial.offset(0));
    const auto maps = transform([salt = trial.seed](u32 x) { return affine(x + salt); });
    const auto wanted = collect(words | maps);
    EXPECT_EQ(weft::reduce(trial.q, in.span() | maps, affine(1), Compose{}),
              std::accumulate(wanted.begin(), wanted.end(), affine(1), Compose{}));
  });
}

TEST_P(LazyRanges, ReduceEvaluatesEachElementOnce) {
  for_trials(20'000, [&](const Trial& trial) {
    auto visits = filled<u32>(trial.size, 0);
    const auto visit = [to = visits.data()](size_t i) { return ++to[i]; };
    EXPECT_EQ(weft::reduce(trial.q, weft::views::tabulate(trial.size, visit)), trial.size);
    const buffer places(q, tabulate(trial.size, [](u32 i) { return i; }));
    EXPECT_EQ(weft::transform_reduce(trial.q, places, 0U, std::plus{}, visit), 2 * trial.size);
    EXPECT_TRUE(compare(q.read(visits), std::vector(trial.size, 2U)));
  });
}

TEST_P(LazyRanges, AFunctionThatTakesAReferenceSeesTheElementItself) {
  const auto words = filled<u32>(10'000, 0);
  const auto place = [first = words.data()](const u32& word) { return static_cast<u32>(&word - first); };
  EXPECT_EQ(weft::reduce(q, words.span() | transform(place)), 9'999 * 10'000 / 2);
}

TEST_P(LazyRanges, ScanReadsAndWritesMembersInPlace) {
  for_trials(20'000, [&](const Trial& trial) {
    auto all = trial.items(particle);
    Slice both(q, all, trial.offset(0));
    const auto ids = both.span() | std::views::reverse | transform(&Particle::id);
    weft::inclusive_scan(trial.q, ids, ids, std::plus{}, 7U);
    for (u32 sum = 7; Particle& each : all | std::views::reverse) each.id = sum += each.id;
    EXPECT_TRUE(compare(both.read(), all));
  });
}

TEST_P(LazyRanges, CopyIfTakesAndGivesTuples) {
  for_trials(20'000, [&](const Trial& trial) {
    const auto words = trial.items(scramble);
    Slice in(q, words, trial.offset(0));
    Slice<u32> kept(q, trial.size, trial.offset(1));
    Slice<int> places(q, trial.size, trial.offset(2));
    const size_t count = weft::copy_if(trial.q, weft::views::zip(in.span(), std::views::iota(0, int(trial.size))),
                                       weft::views::zip(kept.span(), places.span()),
                                       [](const auto& both) { return std::get<0>(both) % 3 == 0; });
    std::vector<u32> wanted;
    std::vector<int> wanted_places;
    for (size_t i = 0; i < trial.size; ++i) {
      if (words[i] % 3 != 0) continue;
      wanted.push_back(words[i]);
      wanted_places.push_back(static_cast<int>(i));
    }
    EXPECT_TRUE(compare(kept.read(count), wanted));
    EXPECT_TRUE(compare(places.read(count), wanted_places));
  });
}

TEST_P(LazyRanges, SortAndMaxElementProject) {
  if (is_software_driver()) {
    SKIP_UNLESS_FULL("a software driver takes many seconds to compile a sort");
  }
  for (const size_t size : {0, 1, 5'001}) {
    const Trial trial{q, size, 1};
    const auto all = trial.items(particle);
    Slice items(q, all, trial.offset(0));
    EXPECT_EQ(weft::max_element(trial.q, items.span(), std::less{}, &Particle::mass),
              std::ranges::max_element(all, {}, &Particle::mass) - all.begin());
    weft::sort(trial.q, items.span() | std::views::reverse, std::greater{}, &Particle::mass);
    std::list<Particle> sorted(all.begin(), all.end());
    sorted.sort([](Particle a, Particle b) { return a.mass < b.mass; });
    EXPECT_TRUE(compare(items.read(), collect(sorted)));
  }
}

TEST_P(LazyRanges, HistogramTakesAViewOfYourOwn) {
  const auto words = tabulate(9'001, [](u32 i) { return scramble(i) % 10; });
  const buffer in(q, words);
  buffer<u32> counts(q, 10);
  weft::histogram(q, EveryOther(in), counts);
  EXPECT_TRUE(
      compare(q.read(counts), tabulate(10, [&](u32 bin) { return u32(std::ranges::count(EveryOther(words), bin)); })));
}

TEST_P(LazyRanges, SegmentsMayBeComputed) {
  buffer<u32> sums(q, 3);
  weft::segmented_reduce(q, std::views::iota(0U, 9'000U), weft::views::tabulate(4, [](size_t i) { return i * 3'000; }),
                         sums.span() | std::views::reverse);
  EXPECT_EQ(q.read(sums), (std::vector<u32>{22'498'500, 13'498'500, 4'498'500}));
}

TEST_P(LazyRanges, AnOutputOverlapsItemForItemOrIsRefused) {
  buffer matrix(q, std::vector<u32>{1, 2, 3, 4, 5, 6});
  const weft::view rows(matrix, 3, 2);
  const auto twice = [](u32 x) { return 2 * x; };
  weft::transform(q, rows.fix(1, 0), rows.fix(1, 1), twice);
  weft::transform(q, rows.fix(1, 1), rows.fix(1, 1), twice);
  const std::vector<u32> wanted{1, 4, 3, 12, 5, 20};
  EXPECT_EQ(q.read(matrix), wanted);

  const auto refuses = [&](const weft::strided_view<u32, 1>& in, const weft::strided_view<u32, 1>& out,
                           const char* why) {
    EXPECT_TRUE(throws(errc::invalid_argument, {why}, [&] { weft::transform(q, in, out, twice); }));
  };
  const auto column = rows.fix(1, 0);
  refuses(column, column.every(0, -1), "the output and the input overlap");
  refuses(column.slice(0, 0, 2), column.slice(0, 1, 2), "the output and the input overlap");
  refuses(column, weft::view(matrix, 3), "the output and the input overlap");
  refuses(column, {matrix.data() + 1, {3}, {0}}, "the elements of the output overlap each other");
  refuses({matrix.data(), {3}, {1 << 20}}, rows.fix(1, 1), "the input");
  refuses({matrix.data(), {3}, {PTRDIFF_MAX}}, rows.fix(1, 1), "the input reaches further than any buffer");
  std::vector<u32> on_host(6);
  refuses(weft::view(on_host, 3, 2).fix(1, 0), column, "the input is in host memory");
  EXPECT_EQ(q.read(matrix), wanted);
}

}  // namespace
}  // namespace weft_test
