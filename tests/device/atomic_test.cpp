// Atomic operations under contention. No test needs one group to wait for another that has not started.
#include "fixture.hpp"

#include <algorithm>
#include <atomic>
#include <limits>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(Atomics);

class AtomicRefs : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    SKIP_WITHOUT_FENCES();
  }
};

WEFT_INSTANTIATE_TEST_SUITE(AtomicRefs);

constexpr u32 contenders = 20'000;

template <class T> std::vector<T> sorted(std::vector<T> values) {
  std::sort(values.begin(), values.end());
  return values;
}

template <class T> struct Cells {
  T sum = 0, difference = 0, least = std::numeric_limits<T>::max(), most = std::numeric_limits<T>::min();
  T all = ~T{0}, any = 0, parity = 0, swapped_sum = 0;

  bool operator==(const Cells&) const = default;
};

/// Gives the old values.
template <class T> Cells<T> update(Cells<T>& cells, u32 contender) {
  const auto value = static_cast<T>(scramble_wide(contender));
  const auto bit = static_cast<T>(u64{1} << contender % (8 * sizeof(T) - 3));
  T seen = 0;
  for (T old; (old = atomic_compare_exchange(cells.swapped_sum, seen, seen + contender % 7)) != seen;) seen = old;
  return {atomic_add(cells.sum, value),    atomic_sub(cells.difference, value),
          atomic_min(cells.least, value),  atomic_max(cells.most, value),
          atomic_and(cells.all, ~bit),     atomic_or(cells.any, bit),
          atomic_xor(cells.parity, value), seen};
}

template <class T> Cells<T> updated_on_host(u32 count) {
  Cells<T> cells;
  for (u32 i = 0; i < count; ++i) update(cells, i);
  return cells;
}

template <class T> void check_integer_operations(const queue& q) {
  constexpr u32 count = 2000;
  buffer cells(q, std::vector<Cells<T>>(1));
  q.for_each(count, [cells = cells.data()](std::size_t i) { update(*cells, i); });
  const Cells<T> expected = updated_on_host<T>(count);
  EXPECT_EQ(q.read(cells)[0], expected) << "in global memory";

  buffer<Cells<T>> old(q, 1);
  q.for_each(1, [cells = cells.data(), old = old.data()](std::size_t) { *old = update(*cells, count); });
  EXPECT_EQ(q.read(old)[0], expected) << "the old values";

  buffer<Cells<T>> of_groups(q, 5);
  q.launch(threads(500, 100), [out = of_groups.data()] {
    auto& local = shared<Cells<T>>();
    if (local_id().x == 0) local = {};
    group::barrier();
    update(local, local_id().x);
    group::barrier();
    if (local_id().x == 0) out[group_id().x] = local;
  });
  EXPECT_TRUE(compare(q.read(of_groups), std::vector(5, updated_on_host<T>(100)))) << "in shared memory";
}

/// Every value from 0 to `contenders` must be held exactly once: by a thread, or at the end by the cell.
template <class T, class Take> testing::AssertionResult hands_out_each_value_once(const queue& q, const Take& take) {
  buffer<T> values(q, contenders + 1);
  q.fill(values, T{0});
  q.for_each(contenders,
             [values = values.data(), take](std::size_t i) { values[i + 1] = take(values[0], static_cast<T>(i + 1)); });
  return compare(sorted(q.read(values)), tabulate(contenders + 1, [](u32 i) { return static_cast<T>(i); }));
}

template <class T> void check_add_and_exchange(const queue& q) {
  EXPECT_TRUE(hands_out_each_value_once<T>(q, [](T& cell, T) { return atomic_add(cell, 1); }));
  EXPECT_TRUE(hands_out_each_value_once<T>(q, [](T& cell, T mine) { return atomic_exchange(cell, mine); }));
}

template <class T> void check_shared_sums(const queue& q) {
  buffer<T> sums(q, 4);
  q.launch(threads(400, 100), [sums = sums.data()] {
    T& sum = shared<T>();
    if (local_id().x == 0) sum = 0;
    group::barrier();
    atomic_add(sum, static_cast<T>(local_id().x) / 2);
    group::barrier();
    if (local_id().x == 0) sums[group_id().x] = sum;
  });
  EXPECT_EQ(q.read(sums), std::vector<T>(4, 2475));
}

TEST_P(Atomics, OnWords) {
  check_integer_operations<u32>(q);
  check_integer_operations<i32>(q);
  check_add_and_exchange<u32>(q);
}

TEST_P(Atomics, On64BitIntegers) {
  WEFT_SKIP_WITHOUT(int64_atomics);
  check_integer_operations<u64>(q);
  check_integer_operations<i64>(q);
  check_add_and_exchange<u64>(q);
}

TEST_P(Atomics, SumsOf64BitsCarryWhenNobodyLooks) {
  WEFT_SKIP_WITHOUT(int64_atomics);
  constexpr u32 count = 3000;
  buffer totals = filled(2, u64{5});
  q.for_each(count, [totals = totals.data()](std::size_t i) {
    atomic_add(totals[0], scramble_wide(i));
    atomic_sub(totals[1], u64{scramble(i)});
  });
  std::vector<u64> expected(2, 5);
  for (u32 i = 0; i < count; ++i) {
    expected[0] += scramble_wide(i);
    expected[1] -= scramble(i);
  }
  EXPECT_EQ(q.read(totals), expected);
}

TEST_P(Atomics, On64BitIntegersInSharedMemory) {
  WEFT_SKIP_WITHOUT(int64_atomics);
  constexpr u32 count = 200;
  constexpr u64 step = 0xffff'ffff;
  buffer<u64> tickets(q, count), totals(q, 3);
  q.launch(threads(count, count), [tickets = tickets.data(), totals = totals.data()] {
    auto& cells = shared<u64[3]>();
    const u32 me = local_id().x;
    if (me < 3) atomic_store(cells[me], 0);
    group::barrier();
    tickets[me] = atomic_add(cells[0], step);
    if (me % 3 == 1) atomic_max(cells[1], me * step);
    for (u64 seen = atomic_load(cells[2]), expected = ~seen; seen != expected;) {
      expected = seen;
      seen = atomic_compare_exchange(cells[2], expected, expected + me * step);
    }
    group::barrier();
    if (me < 3) totals[me] = atomic_load(cells[me]);
  });
  std::vector<u64> drawn = q.read(tickets);
  std::ranges::sort(drawn);
  EXPECT_EQ(drawn, tabulate(count, [](u32 i) { return i * step; }));
  EXPECT_EQ(q.read(totals), (std::vector{count * step, 199 * step, count * (count - 1) / 2 * step}));
}

TEST_P(Atomics, AddFloatsBesideOtherTypesInSharedMemory) {
  struct Tally {
    float sum;
    u32 count;
    u8 flags[4];
  };
  buffer<Tally> out(q, 1);
  q.launch(threads(64, 64), [out = out.data()] {
    Tally& tally = shared<Tally>();
    const u32 me = local_id().x;
    if (me == 0) tally = {};
    group::barrier();
    atomic_add(tally.sum, 0.5F);
    atomic_add(tally.count, 3U);
    if (me < 4) tally.flags[me] = 0xff - me;
    group::barrier();
    if (me == 0) *out = tally;
  });
  const Tally tally = q.read(out)[0];
  EXPECT_EQ(tally.sum, 32);
  EXPECT_EQ(tally.count, 192U);
  EXPECT_EQ(std::bit_cast<u32>(tally.flags), 0xfcfdfeffU);
}

TEST_P(Atomics, OnFloats) {
  check_add_and_exchange<float>(q);
  check_shared_sums<float>(q);
}

TEST_P(Atomics, OnDoubles) {
  WEFT_SKIP_WITHOUT(int64_atomics);
  check_add_and_exchange<double>(q);
  check_shared_sums<double>(q);
}

TEST_P(Atomics, CompareExchangeComparesBits) {
  buffer cells(q, std::vector{0.F, std::numeric_limits<float>::quiet_NaN()});
  q.for_each(1, [cells = cells.data()](std::size_t) {
    atomic_compare_exchange(cells[0], -0.F, 1.F);
    atomic_compare_exchange(cells[1], std::numeric_limits<float>::quiet_NaN(), 2.F);
  });
  EXPECT_EQ(q.read(cells), (std::vector{0.F, 2.F}));
}

TEST_P(Atomics, OnAThreadsOwnVariable) {
  EXPECT_TRUE(matches_host([](u32 i) {
    u32 counts[4] = {};
    for (u32 turn = 0; turn < i % 16; ++turn) atomic_add(counts[scramble(turn) % 4], turn);
    return counts[i % 4];
  }));
}

TEST_P(AtomicRefs, ReadModifyWriteInEveryOrder) {
  using enum std::memory_order;
  EXPECT_TRUE(hands_out_each_value_once<u32>(q, [](u32& cell, u32 mine) {
    const std::atomic_ref counter(cell);
    switch (mine % 6) {
      case 0: return counter.fetch_add(1, relaxed);
      case 1: return counter.fetch_add(1, acquire);
      case 2: return counter.fetch_add(1, release);
      case 3: return counter.fetch_sub(~0U, acq_rel);
      case 4: return ++counter - 1;
      default: return counter++;
    }
  }));
  EXPECT_TRUE(
      hands_out_each_value_once<u32>(q, [](u32& cell, u32 mine) { return std::atomic_ref(cell).exchange(mine); }));
}

TEST_P(AtomicRefs, CompareAndExchange) {
  buffer cells = filled(2, 0U);
  q.for_each(2000, [cells = cells.data()](std::size_t) {
    const std::atomic_ref weak(cells[0]), strong(cells[1]);
    u32 seen = weak.load(std::memory_order::relaxed);
    while (!weak.compare_exchange_weak(seen, seen + 1, std::memory_order::acq_rel, std::memory_order::acquire)) {
    }
    seen = strong;
    while (!strong.compare_exchange_strong(seen, seen + 2)) {
    }
  });
  EXPECT_EQ(q.read(cells), (std::vector{2000U, 4000U}));
}

TEST_P(AtomicRefs, OnFloats) {
  buffer sum = filled(1, 0.F);
  q.for_each(2000, [sum = sum.data()](std::size_t) { std::atomic_ref(*sum).fetch_add(0.5F); });
  EXPECT_EQ(q.read(sum)[0], 1000.F);
}

TEST_P(AtomicRefs, OnNarrowIntegersLeaveTheirNeighboursAlone) {
  buffer bytes = filled<u8>(7, 0);
  buffer halves = filled<u16>(7, 0);
  q.for_each(7 * 300, [bytes = bytes.data(), halves = halves.data()](std::size_t i) {
    std::atomic_ref(bytes[i % 7]).fetch_add(1, std::memory_order::relaxed);
    std::atomic_ref(halves[i % 7]).fetch_sub(1);
  });
  EXPECT_EQ(q.read(bytes), std::vector<u8>(7, 300 % 256));
  EXPECT_EQ(q.read(halves), std::vector<u16>(7, 65536 - 300));
}

TEST_P(AtomicRefs, TheLastGroupToFinishSeesWhatAllWrote) {
  constexpr u32 groups = 500, size = 32;
  buffer values = filled(groups * size, 0U), finished = filled(1, 0U), total = filled(1, 0U);
  q.launch(threads(groups * size, size), [values = values.data(), finished = finished.data(), total = total.data()] {
    bool& is_last = shared<bool>();
    values[global_id().x] = 1;
    group::barrier();
    if (local_id().x == 0) is_last = std::atomic_ref(*finished).fetch_add(1, std::memory_order::acq_rel) == groups - 1;
    group::barrier();
    if (!is_last) return;
    for (u32 i = local_id().x; i < groups * size; i += size) atomic_add(*total, values[i]);
  });
  EXPECT_EQ(q.read(total)[0], groups * size);
}

/// Each group adds to what the one before it published. Tickets make that one a group that has started.
template <bool WithFences> void relay(u32* tickets, u32* ready, u32* sums) {
  using enum std::memory_order;
  if (local_id().x != 0) return;
  const u32 mine = atomic_add(*tickets, 1);
  u32 sum = mine;
  if (mine != 0) {
    while (std::atomic_ref(ready[mine - 1]).load(WithFences ? relaxed : acquire) == 0) {
    }
    if (WithFences) std::atomic_thread_fence(acquire);
    sum += sums[mine - 1];
  }
  sums[mine] = sum;
  if (WithFences) std::atomic_thread_fence(release);
  std::atomic_ref(ready[mine]).store(1, WithFences ? relaxed : release);
}

TEST_P(AtomicRefs, PassMessagesBetweenGroups) {
  constexpr u32 groups = 200;
  const auto check = [&]<bool WithFences>() {
    buffer tickets = filled(1, 0U), ready = filled(groups, 0U), sums = filled(groups, 0U);
    q.launch<relay<WithFences>>(threads(groups * 4, 4), tickets, ready, sums);
    return compare(q.read(sums), tabulate(groups, [](u32 i) { return i * (i + 1) / 2; }));
  };
  EXPECT_TRUE(check.operator()<false>());
  EXPECT_TRUE(check.operator()<true>());
}

TEST_P(AtomicRefs, CountInSharedMemory) {
  const auto words = random_words(40 * 128);
  const buffer in(q, words);
  buffer histogram = filled(16, 0U);
  q.launch(threads(in.size(), 128), [in = in.data(), histogram = histogram.data()] {
    auto& counts = shared<u32[16]>();
    const u32 i = local_id().x;
    if (i < 16) std::atomic_ref(counts[i]).store(0);
    group::barrier();
    ++std::atomic_ref(counts[in[global_id().x] % 16]);
    group::barrier();
    if (i < 16) std::atomic_ref(histogram[i]) += std::atomic_ref(counts[i]).load(std::memory_order::acquire);
  });
  std::vector<u32> expected(16);
  for (const u32 word : words) ++expected[word % 16];
  EXPECT_EQ(q.read(histogram), expected);
}

}  // namespace
}  // namespace weft_test
