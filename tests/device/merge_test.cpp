// Merges, set operations and binary searches, against the standard library's.
#include "sorted.hpp"

namespace weft_test {
namespace {

ALGORITHM_SUITE(Merge);
LONG_KERNEL_SUITE(Sets);
ALGORITHM_SUITE(BinarySearch);

/// Two sorted inputs that share the trial's items evenly, unevenly or not at all.
struct Inputs {
  explicit Inputs(const Trial& trial, bool is_sorted = true)
      : a(keys(trial, trial.size * std::array{50, 97, 45, 0, 60, 2, 50, 100, 30}[trial.seed % 9] / 100, 0, is_sorted)),
        b(keys(trial, trial.size - a.size(), 1, is_sorted)),
        first(trial.q, a, trial.offset(0)),
        second(trial.q, b, trial.offset(1)) {}

  static std::vector<u32> keys(const Trial& trial, std::size_t size, u32 salt, bool is_sorted) {
    auto made = sorted_keys(trial, size, salt);
    // Runs that are sorted by themselves pass the checks within a thread or a tile.
    if (!is_sorted) std::rotate(made.begin(), made.begin() + size / 3, made.end());
    return is_sorted || trial.seed % 2 == 0 ? made : tied_keys(trial, size, salt);
  }

  std::vector<u32> both() const {
    auto all = a;
    all.insert(all.end(), b.begin(), b.end());
    return all;
  }

  std::vector<u32> a, b;
  Slice<u32> first, second;
};

TEST_P(Merge, IsStableAndMovesValues) {
  for_trials(13'000, [](const Trial& trial) {
    Inputs in(trial);
    Slice<u32> keys(trial.q, trial.size, trial.offset(2)), origins(trial.q, trial.size, trial.offset(3));
    const auto middle = static_cast<u32>(in.a.size());
    weft::merge_by_key(trial.q, in.first.span(), std::views::iota(0U, middle), in.second.span(),
                       std::views::iota(middle, static_cast<u32>(trial.size)), keys.span(), origins.span(),
                       ByUpperPart{});
    const auto order = ranking(in.both(), ByUpperPart{});
    EXPECT_TRUE(compare(origins.read(), order));
    EXPECT_TRUE(compare(keys.read(), picked(in.both(), order)));
  });
}

TEST_P(Merge, PutsNansLastAsSortDoes) {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  buffer a(q, std::vector{-2.F, 0.F, 5.F, nan}), b(q, std::vector{-3.F, -0.F, 7.F, 8.F, -nan});
  buffer<float> out(q, 9);
  weft::merge(q, a, b, out);
  const auto bits = [](const std::vector<float>& x) {
    return tabulate(9, [&](u32 i) { return std::bit_cast<u32>(x[i]); });
  };
  EXPECT_TRUE(compare(bits(q.read(out)), bits({-3.F, -2.F, 0.F, -0.F, 5.F, 7.F, 8.F, nan, -nan})));

  EXPECT_TRUE(throws(errc::invalid_argument, {"weft::merge", "is 8", "have 9"},
                     [&] { weft::merge(q, a, b, out.span().first(8)); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"overlap"}, [&] { weft::merge(q, out.span().first(4), b, out); }));
}

TEST_P(Merge, UnsortedInputFailsIfItLosesItems) {
  u32 failures = 0;
  for_trials(9'000, [&](const Trial& trial) {
    Inputs in(trial, false);
    Slice<u32> keys(q, trial.size, 1), origins(q, trial.size, 1);
    const auto middle = static_cast<u32>(in.a.size());
    const bool fails = bool(throws(errc::kernel_failed, {"weft::merge", "not sorted"}, [&] {
      weft::merge_by_key(q, in.first.span(), std::views::iota(0U, middle), in.second.span(),
                         std::views::iota(middle, static_cast<u32>(trial.size)), keys.span(), origins.span(),
                         ByUpperPart{3});
      q.wait();
    }));
    failures += fails;
    keys.read();
    auto order = origins.read();
    std::ranges::sort(order);
    EXPECT_TRUE(fails || compare(order, tabulate(trial.size, [](u32 i) { return i; })));
  });
  EXPECT_NE(failures, 0);
}

template <class T, class Less>
std::size_t combine(const queue& q, u32 operation, std::span<T> a, std::span<T> b, std::span<T> out, Less less) {
  switch (operation) {
    case 0: return weft::set_union(q, a, b, out, less);
    case 1: return weft::set_intersection(q, a, b, out, less);
    case 2: return weft::set_difference(q, a, b, out, less);
    default: return weft::set_symmetric_difference(q, a, b, out, less);
  }
}

template <class T, class Less>
std::vector<T> combined(u32 operation, const std::vector<T>& a, const std::vector<T>& b, Less less) {
  std::vector<T> all;
  const auto out = std::back_inserter(all);
  if (operation == 0) std::set_union(a.begin(), a.end(), b.begin(), b.end(), out, less);
  if (operation == 1) std::set_intersection(a.begin(), a.end(), b.begin(), b.end(), out, less);
  if (operation == 2) std::set_difference(a.begin(), a.end(), b.begin(), b.end(), out, less);
  if (operation == 3) std::set_symmetric_difference(a.begin(), a.end(), b.begin(), b.end(), out, less);
  return all;
}

TEST_P(Sets, AgreeWithTheStandardOnRepeatedKeys) {
  for_trials(17'000, [&](const Trial& trial) {
    Inputs in(trial);
    for (u32 operation = trial.seed % 2; operation < 4; operation += 2) {
      const auto expected = combined(operation, in.a, in.b, ByUpperPart{});
      Slice<u32> out(q, trial.seed % 5 == 4 ? expected.size() : trial.size, trial.offset(2));
      ASSERT_EQ(combine(q, operation, in.first.span(), in.second.span(), out.span(), ByUpperPart{}), expected.size());
      EXPECT_TRUE(compare(out.read(expected.size()), expected)) << "operation " << operation;
    }
  });
}

TEST_P(Sets, UnsortedInputStaysWithinTheOutput) {
  for_trials(9'000, [&](const Trial& trial) {
    Inputs in(trial, false);
    const u32 operation = trial.seed / 2 % 4;
    Slice<u32> out(q, std::array{trial.size, std::min(in.a.size(), in.b.size()), in.a.size(), trial.size}[operation],
                   1);
    try {
      EXPECT_LE(combine(q, operation, in.first.span(), in.second.span(), out.span(), ByUpperPart{3}),
                out.span().size());
    } catch (const error& failure) {
      EXPECT_NE(std::string(failure.what()).find("not sorted"), std::string::npos) << failure.what();
    }
    out.read();
  });
}

TEST_P(Sets, WriteCountsAndRefuseShortOutputs) {
  const auto shifted = [](std::vector<u32> keys) {
    return tabulate(keys.size(), [&](u32 i) { return keys[i] << ByUpperPart::shift; });
  };
  buffer a(q, shifted({1, 1, 2, 4, 6})), b(q, shifted({1, 4, 5}));
  buffer<u32> out(q, 8);
  buffer<std::size_t> counts(q, 4);
  const auto count = [&](u32 i) { return counts.span().subspan(i, 1); };
  weft::set_union_async(q, a, b, out, count(0), ByUpperPart{});
  weft::set_intersection_async(q, a, b, out.span().first(3), count(1), ByUpperPart{});
  weft::set_difference_async(q, a, b, out.span().first(5), count(2), ByUpperPart{});
  weft::set_symmetric_difference_async(q, a, b, out, count(3), ByUpperPart{});
  EXPECT_TRUE(compare(q.read(counts), std::vector<std::size_t>{6, 2, 3, 4}));

  Slice<u32> few(q, 5, 0);
  EXPECT_TRUE(throws(errc::invalid_argument, {"weft::set_union", "has 6", "room for 5"},
                     [&] { weft::set_union(q, a, b, few.span(), ByUpperPart{}); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"room for all 8"},
                     [&] { weft::set_union_async(q, a, b, few.span(), count(0), ByUpperPart{}); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"overlap"}, [&] { weft::set_difference(q, a, b, a, ByUpperPart{}); }));
  few.read(0);
}

TEST_P(Sets, BigItems) {
  const auto less = [](const Record& a, const Record& b) { return ByUpperPart{}(a.words[0], b.words[0]); };
  const auto records = [](const std::vector<u32>& keys) {
    return tabulate(keys.size(), [&](u32 i) {
      Record made = record(keys[i]);
      made.words[0] = keys[i];
      return made;
    });
  };
  for_trials(500, [&](const Trial& trial) {
    const Inputs in(trial);
    buffer a(q, records(in.a)), b(q, records(in.b));
    const auto expected = records(combined(trial.seed % 4, in.a, in.b, ByUpperPart{}));
    Slice<Record> out(q, trial.size, 1);
    ASSERT_EQ(combine(q, trial.seed % 4, a.span(), b.span(), out.span(), less), expected.size());
    EXPECT_TRUE(compare(out.read(expected.size()), expected));
  });
}

TEST_P(BinarySearch, AgreesWithTheStandard) {
  for_trials(5'000, [&](const Trial& trial) {
    tunables settings = weft::detail::algorithms::current_tunables;
    if (trial.seed % 4 != 0) settings.min_indexed_needles = 0;
    const tunables_override in_force(settings);
    const auto keys = sorted_keys(trial, trial.size);
    auto needles = tied_keys(trial, trial.size / (1 + trial.seed % 5 * 4) + 2, 1);
    needles[0] = 0;
    needles[1] = 0xffff0000;
    Slice sorted(q, keys, trial.offset(0)), wanted(q, needles, trial.offset(1));
    Slice<u32> lower(q, needles.size(), 1);
    Slice<u8> found(q, needles.size(), 1);
    weft::lower_bound(q, sorted.span(), wanted.span(), lower.span(), ByUpperPart{});
    weft::binary_search(q, sorted.span(), wanted.span(), found.span(), ByUpperPart{});
    weft::upper_bound(q, sorted.span(), wanted.span(), wanted.span(), ByUpperPart{});
    const auto equal = tabulate(
        needles.size(), [&](u32 i) { return std::equal_range(keys.begin(), keys.end(), needles[i], ByUpperPart{}); });
    EXPECT_TRUE(
        compare(lower.read(), tabulate(equal.size(), [&](u32 i) -> u32 { return equal[i].first - keys.begin(); })));
    EXPECT_TRUE(
        compare(wanted.read(), tabulate(equal.size(), [&](u32 i) -> u32 { return equal[i].second - keys.begin(); })));
    EXPECT_TRUE(
        compare(found.read(), tabulate(equal.size(), [&](u32 i) -> u8 { return equal[i].first != equal[i].second; })));

    buffer unsorted(q, tied_keys(trial, trial.size));
    weft::lower_bound(q, unsorted, buffer(q, needles), lower.span(), ByUpperPart{3});
    EXPECT_LE(std::ranges::max(lower.read()), trial.size);
  });
}

TEST_P(BinarySearch, RefusesPositionsThatDoNotFit) {
  buffer<u8> sorted = filled<u8>(256, 1), needles = filled<u8>(1, 2), out(q, 1);
  EXPECT_TRUE(throws(errc::invalid_argument, {"weft::lower_bound", "index 256"},
                     [&] { weft::lower_bound(q, sorted, needles, out); }));
  weft::lower_bound(q, sorted.span().first(255), needles, out);
  EXPECT_EQ(q.read(out)[0], 255);
}

}  // namespace
}  // namespace weft_test
