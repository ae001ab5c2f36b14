// argsort and top_k.
#include "sorted.hpp"

#include <bit>

namespace weft_test {
namespace {

LONG_KERNEL_SUITE(TopK);

template <class Key, class Less, class Reference>
void check_top(const Trial& trial, const std::vector<Key>& keys, const Less& less, const Reference& reference) {
  const auto order = ranking(keys, reference);
  Slice in(trial.q, keys, trial.offset(0));
  const std::size_t sizes[] = {trial.size / 9,   1 + trial.seed % 5, trial.size / 9,
                               trial.size / 200, trial.size / 9,     trial.size};
  const std::size_t k = std::min(sizes[trial.seed % 6], trial.size);
  Slice<Key> best(trial.q, k, trial.offset(1));
  Slice<u32> indices(trial.q, k, trial.offset(2));
  weft::top_k(trial.q, in.span(), best.span(), indices.span(), less);
  const std::vector<u32> first(order.begin(), order.begin() + k);
  EXPECT_TRUE(compare(indices.read(), first)) << "k is " << k;
  const auto got = best.read();
  EXPECT_TRUE(compare(tabulate(k, [&](u32 i) { return std::bit_cast<u32>(got[i]); }),
                      tabulate(k, [&](u32 i) { return std::bit_cast<u32>(keys[first[i]]); })));

  if (trial.seed % 6 != 1) return;
  Slice<u32> all(trial.q, trial.size, trial.offset(2));
  weft::argsort(trial.q, in.span(), all.span(), less);
  EXPECT_TRUE(compare(all.read(), order));
  EXPECT_TRUE(compare(tabulate(keys.size(), [got = in.read()](u32 i) { return std::bit_cast<u32>(got[i]); }),
                      tabulate(keys.size(), [&](u32 i) { return std::bit_cast<u32>(keys[i]); })));
}

TEST_P(TopK, FloatsWithTiesZerosAndNans) {
  for_trials(13'000, [](const Trial& trial) {
    const float nan = std::numeric_limits<float>::quiet_NaN();
    const auto keys = trial.items([&](u32 seed) {
      const u32 bits = scramble(seed);
      switch (trial.seed % 5) {
        case 0: return std::bit_cast<float>(bits);
        case 1: return std::array{0.F, -0.F, nan, -1.F}[bits % 4];
        case 2: return std::bit_cast<float>(0x3f800000 + bits % 3);
        case 3: return bits % 100 == 0 ? -1.F * static_cast<float>(bits) : -nan;
        default: return std::bit_cast<float>(0xbf800000 + bits % 50'000);
      }
    });
    check_top(trial, keys, std::greater{}, [](float a, float b) { return a > b || (std::isnan(b) && !std::isnan(a)); });
  });
}

TEST_P(TopK, ByAComparison) {
  for_trials(9'000, [](const Trial& trial) {
    auto keys = tied_keys(trial, trial.size);
    // Every item then enters a heap.
    if (trial.seed % 3 == 2) std::ranges::sort(keys, std::greater{});
    check_top(trial, keys, ByUpperPart{}, ByUpperPart{});
  });
}

TEST_P(TopK, MillionsOfTies) {
  if (is_emulated()) GTEST_SKIP() << "it would take minutes";
  const std::size_t size = 9'000'000, zeros = 5'000'000, k = 70'000;
  buffer keys = filled(size, 1.F);
  q.fill(keys.span().first(zeros), 0.F);
  buffer<float> best(q, k);
  buffer<u32> indices(q, k);
  weft::top_k(q, keys, best, indices);
  EXPECT_TRUE(compare(q.read(indices), tabulate(k, [](u32 i) -> u32 { return zeros + i; })));
}

TEST_P(TopK, TakesTheLargestByDefault) {
  buffer in(q, tabulate(100, [](u32 i) { return static_cast<float>(i * 37 % 100); }));
  buffer<float> best(q, 3), too_many(q, 101);
  weft::top_k(q, in, best);
  EXPECT_TRUE(compare(q.read(best), std::vector{99.F, 98.F, 97.F}));
  EXPECT_TRUE(
      throws(errc::invalid_argument, {"weft::top_k", "101 items", "has 100"}, [&] { weft::top_k(q, in, too_many); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"overlap"}, [&] { weft::top_k(q, in, in.span().first(2)); }));
}

}  // namespace
}  // namespace weft_test
