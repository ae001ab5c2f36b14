// The standard kernels call a user's function only on real items, and an operator only on neighbouring totals.
#include "algorithms.hpp"

namespace weft_test {
namespace {

/// The total of the items from `first` up to but not including `end`.
struct Interval {
  u32 first, end;
  friend bool operator==(const Interval&, const Interval&) = default;
};

/// Counts the calls whose operands do not touch. A result that is dropped would hide them otherwise.
struct Join {
  Interval operator()(Interval a, Interval b) const {
    if (a.end != b.first || a.first >= a.end || b.first >= b.end) atomic_add(*bad_calls, 1);
    return {a.first, b.end};
  }

  u32* bad_calls;
};

/// Counts the calls on an item with itself, or on something that is no item.
struct Compare {
  bool operator()(Interval a, Interval b) const {
    if (a == b || a.end != a.first + 1 || b.end != b.first + 1) atomic_add(*bad_calls, 1);
    return scramble(a.first) < scramble(b.first);
  }

  u32* bad_calls;
};

/// They follow `before_all`.
std::vector<Interval> intervals(std::size_t count) {
  return tabulate(count, [](u32 i) { return Interval{i + 1, i + 2}; });
}

constexpr Interval before_all{0, 1};

class Operators : public AlgorithmTest {
 protected:
  /// `test` gets a counter of bad calls, which must stay 0.
  void for_counted_trials(std::size_t most, const std::function<void(const Trial&, u32*)>& test) const {
    for_trials(most, [&](const Trial& trial) {
      auto bad_calls = filled(1, 0U);
      test(trial, bad_calls.data());
      EXPECT_EQ(q.read(bad_calls)[0], 0);
    });
  }
};

WEFT_INSTANTIATE_TEST_SUITE(Operators);

TEST_P(Operators, ReduceJoinsNeighbours) {
  for_counted_trials(20'000, [&](const Trial& trial, u32* bad_calls) {
    Slice in(q, intervals(trial.size), trial.offset(0));
    EXPECT_EQ(weft::reduce(trial.q, in.span(), before_all, Join{bad_calls}), Interval(0, trial.size + 1));
  });
}

TEST_P(Operators, ScansJoinNeighbours) {
  for_counted_trials(20'000, [&](const Trial& trial, u32* bad_calls) {
    Slice in(q, intervals(trial.size), trial.offset(0));
    Slice<Interval> out(q, trial.size, trial.offset(1));
    weft::inclusive_scan(trial.q, in.span(), out.span(), Join{bad_calls});
    EXPECT_TRUE(compare(out.read(), tabulate(trial.size, [](u32 i) { return Interval{1, i + 2}; })));
    weft::exclusive_scan(trial.q, in.span(), in.span(), before_all, Join{bad_calls}, scan_mode::reproducible);
    EXPECT_TRUE(compare(in.read(), tabulate(trial.size, [](u32 i) { return Interval{0, i + 1}; })));
  });
}

TEST_P(Operators, KeysAndSegmentsStayApart) {
  for_counted_trials(20'000, [&](const Trial& trial, u32* bad_calls) {
    // Every run starts again after `before_all`, so no item touches one of another run.
    std::vector<u32> keys, offsets;
    std::vector<Interval> items, totals;
    for (u32 i = 0; i < trial.size; ++i) {
      if (i == 0 || scramble(i) % (1U << trial.seed * 5 % 14) == 0) {
        offsets.push_back(i);
        totals.push_back({1, 1});
      }
      keys.push_back(offsets.back());
      items.push_back({totals.back().end, ++totals.back().end});
    }
    offsets.push_back(trial.size);
    Slice in(q, items, trial.offset(0));
    Slice<Interval> out(q, totals.size(), trial.offset(1));
    buffer<u32> out_keys(q, totals.size());
    weft::reduce_by_key(trial.q, buffer(q, keys), in.span(), out_keys, out.span(), Join{bad_calls});
    EXPECT_TRUE(compare(out.read(), totals));

    weft::segmented_reduce(trial.q, in.span(), buffer(q, offsets), out.span(), before_all, Join{bad_calls});
    for (Interval& total : totals) total.first = 0;
    EXPECT_TRUE(compare(out.read(), totals));
  });
}

TEST_P(Operators, ComparisonsMeetTwoRealItems) {
  for_counted_trials(7'000, [&](const Trial& trial, u32* bad_calls) {
    auto items = intervals(trial.size);
    Slice in(q, items, trial.offset(0));
    const auto key = [](Interval item) { return scramble(item.first); };
    EXPECT_EQ(weft::min_element(trial.q, in.span(), Compare{bad_calls}),
              std::ranges::min_element(items, {}, key) - items.begin());
    weft::sort(trial.q, in.span(), Compare{bad_calls});
    std::ranges::sort(items, {}, key);
    EXPECT_TRUE(compare(in.read(), items));
  });
}

TEST_P(Operators, UniqueComparesNeighbours) {
  for_counted_trials(20'000, [&](const Trial& trial, u32* bad_calls) {
    Slice in(q, intervals(trial.size), trial.offset(0));
    buffer<Interval> out(q, trial.size);
    const auto equal = [join = Join{bad_calls}](Interval a, Interval b) { return join(a, b).first % 2 != 0; };
    EXPECT_EQ(weft::unique(trial.q, in.span(), out, equal), (trial.size + 1) / 2);
  });
}

}  // namespace
}  // namespace weft_test
