// sort and sort_by_key, by radix and by merging.
#include "algorithms.hpp"

#include <bit>

namespace weft_test {
namespace {

ALGORITHM_SUITE(Sort);

/// Random bits, in some trials with few of them set or with whole digits that never vary.
u64 key_bits(const Trial& trial, u32 seed) {
  const u64 bits = scramble_wide(seed);
  switch (trial.seed % 7) {
    case 1: return bits & scramble_wide(seed + 1) & scramble_wide(seed + 2) & scramble_wide(seed + 3);
    case 3: return bits & 0xff00ff0000ff;
    case 5: return bits & 0x300;
    default: return bits;
  }
}

template <class Key> std::vector<Key> keys_for(const Trial& trial) {
  return trial.items([&](u32 seed) {
    return std::bit_cast<Key>(static_cast<weft::detail::algorithms::unsigned_of<sizeof(Key)>>(key_bits(trial, seed)));
  });
}

template <class Key, class Less> std::vector<u32> stable_order(const std::vector<Key>& keys, const Less& less) {
  auto order = tabulate(keys.size(), [](u32 i) { return i; });
  std::ranges::sort(order, [&](u32 a, u32 b) { return less(keys[a], keys[b]) || (!less(keys[b], keys[a]) && a < b); });
  return order;
}

/// As bytes, which tell the zeros and the NaNs apart.
template <class T>
test::result is_reordered(const std::vector<T>& got, const std::vector<T>& items, const std::vector<u32>& order) {
  using bytes = std::array<u8, sizeof(T)>;
  return compare(tabulate(got.size(), [&](u32 i) { return std::bit_cast<bytes>(got[i]); }),
                 tabulate(order.size(), [&](u32 i) { return std::bit_cast<bytes>(items[order[i]]); }));
}

template <class Less> auto with_nans_last(Less less) {
  return [less](auto a, auto b) { return less(a, b) || (b != b && a == a); };  // NOLINT(misc-redundant-expression)
}

template <class Key, class Less> void check_keys(const Trial& trial, const std::vector<Key>& keys, Less less) {
  Slice slice(trial.q, keys, trial.offset(0));
  weft::sort(trial.q, slice.span(), less);
  EXPECT_TRUE(is_reordered(slice.read(), keys, stable_order(keys, with_nans_last(less))));
}

template <class Key> void check_numbers(const Trial& trial, const std::vector<Key>& keys) {
  trial.seed % 4 < 2 ? check_keys(trial, keys, std::less{}) : check_keys(trial, keys, std::greater{});
}

template <class Key, class Value, class Less>
void check_pairs(const Trial& trial, const std::vector<Key>& keys, const std::vector<Value>& values, Less less) {
  Slice key_slice(trial.q, keys, trial.offset(0));
  Slice value_slice(trial.q, values, trial.offset(1));
  weft::sort_by_key(trial.q, key_slice.span(), value_slice.span(), less);
  const auto order = stable_order(keys, less);
  EXPECT_TRUE(is_reordered(key_slice.read(), keys, order));
  EXPECT_TRUE(is_reordered(value_slice.read(), values, order));
}

TEST_P(Sort, Words) {
  for_trials(17'000, [](const Trial& trial) {
    trial.seed % 3 == 0 ? check_numbers(trial, keys_for<u32>(trial)) : check_numbers(trial, keys_for<i32>(trial));
  });
}

TEST_P(Sort, Bytes) {
  for_trials(9'000, [](const Trial& trial) { check_numbers(trial, keys_for<std::int8_t>(trial)); });
}

TEST_P(Sort, DoublesWithZerosAndNans) {
  for_trials(5'000, [](const Trial& trial) {
    using limits = std::numeric_limits<double>;
    const std::array special = {0.0, limits::infinity(), limits::quiet_NaN(), limits::denorm_min(), limits::max()};
    auto keys = keys_for<double>(trial);
    for (u32 i = 0; i < keys.size(); i += 3) keys[i] = std::copysign(special[scramble(i) % 5], i % 2 - 0.5);
    check_numbers(trial, keys);
  });
}

TEST_P(Sort, Halves) {
  for_trials(9'000, [](const Trial& trial) { check_numbers(trial, keys_for<half>(trial)); });
}

TEST_P(Sort, PairsAreStable) {
  for_trials(13'000, [](const Trial& trial) {
    check_pairs(trial, keys_for<i32>(trial), trial.items(scramble), std::greater{});
  });
}

TEST_P(Sort, ValuesOfAnOddSize) {
  for_trials(9'000, [](const Trial& trial) {
    check_pairs(trial, keys_for<u16>(trial), trial.items([](u32 seed) { return Colour(seed); }), std::less{});
  });
}

/// Keys whose remainder is `unordered` compare as NaN does.
struct ByRemainder {
  bool operator()(u32 a, u32 b) const { return a % 1009 != unordered && b % 1009 != unordered && a % 1009 < b % 1009; }

  u32 unordered = 1009;
};

TEST_P(Sort, ByAComparison) {
  for_trials(13'000, [](const Trial& trial) {
    check_pairs(trial, keys_for<u32>(trial), trial.items(scramble), ByRemainder{});
  });
}

TEST_P(Sort, AComparisonThatIsNoOrderFailsIfItLosesItems) {
  u32 failures = 0;
  for_trials(13'000, [&](const Trial& trial) {
    // In some trials the tiles are in order, so that only a later pass can notice.
    auto keys = trial.items(scramble);
    for (u32 i = 0; i < keys.size(); ++i)
      if (trial.seed % 2 != 0) keys[i] = i % 1024 == 1023 ? 5 : i % 5632 / 6;
    buffer sorted(q, keys);
    const auto places = tabulate(trial.size, [](u32 i) { return i; });
    buffer origins(q, places);
    const auto sort = [&] {
      weft::sort_by_key(trial.q, sorted, origins, ByRemainder{5});
      q.wait();
    };
    if (throws(errc::kernel_failed, {"strict weak order"}, sort)) {
      ++failures;
      return;
    }
    auto order = q.read(origins);
    std::ranges::sort(order);
    EXPECT_TRUE(compare(order, places));
  });
  EXPECT_NE(failures, 0);
}

TEST_P(Sort, BigKeys) {
  for_trials(1'000, [](const Trial& trial) {
    check_keys(trial, trial.items(record),
               [](const Record& a, const Record& b) { return a.words[5] % 99 < b.words[5] % 99; });
  });
}

TEST_P(Sort, MillionsOfPairs) {
  if (is_emulated()) GTEST_SKIP() << "it would take minutes";
  const Trial trial{q, (1 << 23) + 12345, 0};
  const auto keys = keys_for<i32>(trial);
  buffer sorted(q, keys);
  buffer origins(q, tabulate(trial.size, [](u32 i) { return i; }));
  weft::sort_by_key(q, sorted, origins);
  const auto order = q.read(origins);
  EXPECT_TRUE(is_reordered(q.read(sorted), keys, order));
  const auto is_misplaced = [&](u32 a, u32 b) { return std::pair(keys[a], a) >= std::pair(keys[b], b); };
  EXPECT_EQ(std::ranges::adjacent_find(order, is_misplaced), order.end());
}

TEST_P(Sort, RefusesBadRanges) {
  const auto words = random_words(20);
  buffer both(q, words);
  EXPECT_TRUE(throws(errc::invalid_argument, {"weft::sort_by_key", "keys is 10", "values is 9"},
                     [&] { weft::sort_by_key(q, both.span().first(10), both.span().last(9)); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"overlap"}, [&] { weft::sort_by_key(q, both, both); }));
  EXPECT_TRUE(compare(q.read(both), words));
}

}  // namespace
}  // namespace weft_test
