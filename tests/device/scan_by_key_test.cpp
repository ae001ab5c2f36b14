// inclusive_scan_by_key and exclusive_scan_by_key.
#include "sorted.hpp"

namespace weft_test {
namespace {

LONG_KERNEL_SUITE(ScanByKey);

/// Integers from `first` up to `end`, which join only if they are neighbours with one key.
struct Interval {
  u32 key, first, end;
  friend bool operator==(const Interval&, const Interval&) = default;
};

TEST_P(ScanByKey, InclusiveJoinsOnlyNeighboursOfOneKey) {
  for_trials(11'000, [](const Trial& trial) {
    const auto keys =
        tabulate(trial.size, [all = sorted_keys(trial, trial.size)](u32 i) { return all[i] >> ByUpperPart::shift; });
    auto items = tabulate(trial.size, [&](u32 i) { return Interval{keys[i], i, i + 1}; });
    Slice labels(trial.q, keys, trial.offset(0));
    Slice values(trial.q, items, trial.offset(1));
    Slice<Interval> out(trial.q, trial.size, trial.offset(2));
    Slice<Interval>& results = trial.seed % 3 == 0 ? values : out;
    weft::inclusive_scan_by_key(trial.q, labels.span(), values.span(), results.span(), [](Interval a, Interval b) {
      if (a.key != b.key || a.end != b.first) throw std::logic_error("not neighbours");
      return Interval{a.key, a.first, b.end};
    });
    for (std::size_t i = 1; i < items.size(); ++i)
      if (keys[i] == keys[i - 1]) items[i].first = items[i - 1].first;
    EXPECT_TRUE(compare(results.read(), items));
  });
}

TEST_P(ScanByKey, ExclusiveStartsEachRunWithInit) {
  for_trials(20'000, [](const Trial& trial) {
    const auto keys = sorted_keys(trial, trial.size), items = trial.items(scramble);
    Slice labels(trial.q, keys, trial.offset(0)), values(trial.q, items, trial.offset(1));
    Slice<u32> out(trial.q, trial.size, trial.offset(2));
    Slice<u32>& results = trial.seed % 3 == 1 ? values : out;
    const auto equal = [](u32 a, u32 b) { return a >> ByUpperPart::shift == b >> ByUpperPart::shift; };
    weft::exclusive_scan_by_key(trial.q, labels.span(), values.span(), results.span(), 7U, std::plus{}, equal);
    std::vector<u32> expected(trial.size, 7);
    for (std::size_t i = 1; i < items.size(); ++i)
      if (equal(keys[i], keys[i - 1])) expected[i] = expected[i - 1] + items[i - 1];
    EXPECT_TRUE(compare(results.read(), expected));

    if (trial.size < 2) return;
    EXPECT_TRUE(throws(errc::invalid_argument, {"weft::exclusive_scan_by_key", "keys overlap"}, [&] {
      weft::exclusive_scan_by_key(trial.q, labels.span(), values.span(), labels.span(), 7U, std::plus{}, equal);
    }));
  });
}

}  // namespace
}  // namespace weft_test
