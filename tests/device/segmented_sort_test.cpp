// segmented_sort and segmented_sort_by_key.
#include "sorted.hpp"

namespace weft_test {
namespace {

LONG_KERNEL_SUITE(SegmentedSort);

/// Offsets of empty, tiny, medium and huge segments, which in some trials leave out both ends of the keys.
std::vector<u32> offsets_for(const Trial& trial) {
  const auto size = static_cast<u32>(trial.size), margin = trial.seed % 3 == 1 ? size / 50 : 0;
  const u32 longest[] = {4, 30, 700, 6000, size + 1};
  std::vector<u32> offsets = {margin};
  for (u32 i = trial.seed << 16; offsets.back() < size - margin || offsets.size() < 2; ++i) {
    const u32 kind = trial.seed % 8 < 5 ? trial.seed % 8 : scramble(~i) % 5;
    offsets.push_back(std::min(offsets.back() + scramble(i) % longest[kind], size - margin));
  }
  return offsets;
}

TEST_P(SegmentedSort, IsStableWithinEachSegment) {
  for_trials(17'000, [](const Trial& trial) {
    const auto keys = tied_keys(trial, trial.size), offsets = offsets_for(trial);
    auto order = tabulate(trial.size, [](u32 i) { return i; });
    Slice sorted(trial.q, keys, trial.offset(0)), origins(trial.q, order, trial.offset(1));
    weft::segmented_sort_by_key(trial.q, sorted.span(), origins.span(), buffer(trial.q, offsets), ByUpperPart{});
    for (std::size_t s = 1; s < offsets.size(); ++s)
      std::sort(order.begin() + offsets[s - 1], order.begin() + offsets[s], [&](u32 a, u32 b) {
        return std::pair(keys[a] >> ByUpperPart::shift, a) < std::pair(keys[b] >> ByUpperPart::shift, b);
      });
    EXPECT_TRUE(compare(origins.read(), order));
    EXPECT_TRUE(compare(sorted.read(), picked(keys, order)));
  });
}

TEST_P(SegmentedSort, AComparisonThatIsNoOrderFailsIfItLosesItems) {
  u32 failures = 0;
  for_trials(5'000, [&](const Trial& trial) {
    const auto offsets = offsets_for(trial), places = tabulate(trial.size, [](u32 i) { return i; });
    Slice sorted(q, tied_keys(trial, trial.size), 1), origins(q, places, 1);
    const bool fails = bool(throws(errc::kernel_failed, {"strict weak order"}, [&] {
      weft::segmented_sort_by_key(q, sorted.span(), origins.span(), buffer(q, offsets), ByUpperPart{3});
      q.wait();
    }));
    failures += fails;
    sorted.read();
    auto order = origins.read();
    for (std::size_t s = 1; s < offsets.size(); ++s)
      std::sort(order.begin() + offsets[s - 1], order.begin() + offsets[s]);
    EXPECT_TRUE(fails || compare(order, places));
  });
  EXPECT_NE(failures, 0);
}

TEST_P(SegmentedSort, BadOffsetsChangeNothing) {
  const auto keys = random_words(100);
  for (const std::vector<u32>& offsets : {std::vector<u32>{0, 60, 50, 100}, {0, 50, 101}}) {
    buffer sorted(q, keys), values(q, keys);
    EXPECT_TRUE(throws(errc::kernel_failed, {"weft::segmented_sort", "offsets"}, [&] {
      weft::segmented_sort_by_key(q, sorted, values, buffer(q, offsets), ByUpperPart{});
      q.wait();
    }));
    EXPECT_TRUE(compare(q.read(sorted), keys));
  }
}

TEST_P(SegmentedSort, NumbersInAViewByMergesAndByRadix) {
  for_trials(11'000, [](const Trial& trial) {
    const auto offsets = offsets_for(trial);
    tunables settings = weft::detail::algorithms::current_tunables;
    if (offsets.size() < 12) settings.min_huge_items = 0;
    const tunables_override in_force(settings);
    auto keys = trial.items(
        [&](u32 seed) { return static_cast<std::int16_t>(scramble(seed) & (trial.seed % 2 == 0 ? 0xffff : 0xff00)); });
    Slice sorted(trial.q, keys, trial.offset(0));
    weft::segmented_sort(trial.q, sorted.span() | std::views::reverse, buffer(trial.q, offsets), std::greater{});
    for (std::size_t s = 1; s < offsets.size(); ++s) std::sort(keys.end() - offsets[s], keys.end() - offsets[s - 1]);
    EXPECT_TRUE(compare(sorted.read(), keys));

    if (trial.size < 2) return;
    EXPECT_TRUE(throws(errc::kernel_failed, {"offsets must not fall"}, [&] {
      weft::segmented_sort(trial.q, sorted.span() | std::views::reverse,
                           buffer(trial.q, std::vector<u32>{0, u32(trial.size), 1}), std::greater{});
      trial.q.wait();
    }));
    EXPECT_TRUE(compare(sorted.read(), keys));
  });
}

}  // namespace
}  // namespace weft_test
