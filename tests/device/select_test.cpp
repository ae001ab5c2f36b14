// copy_if, unique and partition.
#include "algorithms.hpp"

namespace weft_test {
namespace {

ALGORITHM_SUITE(Select);

struct Below {
  bool operator()(u32 word) const { return word < bound; }
  bool operator()(const Record& item) const { return item.words[7] < bound; }

  u32 bound;
};

/// Keeps none, few, half or all.
Below predicate_for(const Trial& trial) { return {std::array{1U << 31, 0U, 1U << 25, ~0U, 1U << 31}[trial.seed % 5]}; }

template <class T> void check_copy_if(const Trial& trial, std::vector<T> items) {
  const Below keep = predicate_for(trial);
  Slice in(trial.q, items, trial.offset(0));
  std::erase_if(items, std::not_fn(keep));
  Slice<T> out(trial.q, trial.seed % 3 == 0 ? items.size() : trial.size, trial.offset(1));
  ASSERT_EQ(weft::copy_if(trial.q, in.span(), out.span(), keep), items.size());
  EXPECT_TRUE(compare(out.read(items.size()), items));
}

TEST_P(Select, CopyIf) {
  for_trials(40'000, [](const Trial& trial) { check_copy_if(trial, trial.items(scramble)); });
}

TEST_P(Select, BigItems) {
  for_trials(9'000, [](const Trial& trial) { check_copy_if(trial, trial.items(record)); });
}

TEST_P(Select, UniqueItemsOfAnOddSize) {
  for_trials(25'000, [&](const Trial& trial) {
    auto colours = trial.items([](u32 seed) { return Colour(scramble(seed) & 0x10001); });
    Slice in(q, colours, trial.offset(0));
    Slice<Colour> out(q, trial.size, trial.offset(1));
    colours.erase(std::unique(colours.begin(), colours.end()), colours.end());
    buffer<std::size_t> count(q, 1);
    weft::unique_async(trial.q, in.span(), out.span(), count);
    ASSERT_EQ(q.read(count)[0], colours.size());
    EXPECT_TRUE(compare(out.read(colours.size()), colours));
  });
}

TEST_P(Select, PartitionKeepsBothPartsInOrder) {
  for_trials(25'000, [&](const Trial& trial) {
    const auto words = trial.items(scramble);
    const Below keep = predicate_for(trial);
    Slice in(q, words, trial.offset(0));
    Slice<u32> out(q, trial.size, trial.offset(1));
    std::vector<u32> wanted;
    std::ranges::copy_if(words, std::back_inserter(wanted), keep);
    EXPECT_EQ(weft::partition(trial.q, in.span(), out.span(), keep), wanted.size());
    std::ranges::remove_copy_if(words, std::back_inserter(wanted), keep);
    EXPECT_TRUE(compare(out.read(), wanted));
  });
}

TEST_P(Select, RefusesBadRanges) {
  auto words = filled(100, 1U);
  Slice<u32> out(q, 99, 0);
  buffer<std::size_t> count(q, 1);
  EXPECT_TRUE(throws(errc::invalid_argument, {"weft::copy_if", "has 100 elements", "room for 99"},
                     [&] { weft::copy_if(q, words, out.span(), Below{2}); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"room for all 100"},
                     [&] { weft::copy_if_async(q, words, out.span(), count, Below{0}); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"overlap"}, [&] { weft::copy_if(q, words, words, Below{2}); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"weft::partition", "output is 99"},
                     [&] { weft::partition(q, words, out.span(), Below{2}); }));
  out.read(0);
}

}  // namespace
}  // namespace weft_test
