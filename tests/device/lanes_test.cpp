// What could go wrong where neighbouring threads run as one vector. Other devices must agree.
#include "fixture.hpp"

#include <sys/mman.h>
#include <unistd.h>
#include <algorithm>
#include <array>
#include <atomic>
#include <functional>
#include <numeric>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(Lanes);

constexpr u32 table_size = 1 << 13, threads_in_all = 600;

/// Loads and stores at `place(thread, shift)`, in groups with whole vectors and without, and under masks.
template <class T, class Place> void check_places(const queue& q, Place place, bool is_one_to_one = true) {
  const std::vector<T> table = tabulate(table_size, [](u32 i) { return static_cast<T>(scramble(i) % 251); });
  const buffer in(q, table);
  for (const auto [group, shift, every] : {std::array{64U, 0U, 1U}, {100U, 5U, 1U}, {64U, 250U, 3U}, {7U, 1U, 2U}}) {
    std::vector<T> read(threads_in_all), written(table_size);
    buffer loaded(q, read), stored(q, written);
    q.launch(threads(threads_in_all, group), [=, in = in.data(), loaded = loaded.data(), stored = stored.data()] {
      const u32 i = group_id().x * group_size().x + local_id().x;
      if (i >= threads_in_all || scramble(i) % every != 0) return;
      loaded[i] = in[place(i, shift)];
      if (is_one_to_one) stored[place(i, shift)] = static_cast<T>(i | 1);
    });
    for (u32 i = 0; i < threads_in_all; ++i) {
      if (scramble(i) % every != 0) continue;
      read[i] = table.at(place(i, shift));
      if (is_one_to_one) written[place(i, shift)] = static_cast<T>(i | 1);
    }
    EXPECT_TRUE(compare(q.read(loaded), read)) << "in groups of " << group;
    EXPECT_TRUE(compare(q.read(stored), written)) << "in groups of " << group;
  }
}

TEST_P(Lanes, StrideThroughMemory) {
  check_places<u8>(q, [](u32 i, u32 shift) { return i + shift; });
  check_places<u16>(q, [](u32 i, u32 shift) { return 2 * i + shift; });
  check_places<float>(q, [](u32 i, u32 shift) { return 3 * i + shift; });
  check_places<u64>(q, [](u32 i, u32 shift) { return 1000 - i + shift; });
  check_places<u32>(q, [](u32 i, u32 shift) { return 13 * i + shift; });
  check_places<u32>(q, [](u32 i, u32 shift) { return i / 4 + shift; }, false);
}

TEST_P(Lanes, TakeIndicesThatWrapInsideAVector) {
  check_places<u32>(q, [](u32 i, u32 shift) { return static_cast<u8>(i + shift); }, false);
  check_places<u32>(q, [](u32 i, u32 shift) { return (i + 700 + shift) % 1024; });
  check_places<u32>(q, [](u32 i, u32 shift) { return (u64{i - shift} + 300) % 5003; }, false);
  check_places<u32>(q, [](u32 i, u32 shift) { return 2048 + i - u64(i64{i32(i + 0x7fffff00 + shift)} >> 52); });
  check_places<u32>(q, [](u32 i, u32 shift) { return i / (shift + 37) * 300 + i % (shift + 37); });
  check_places<u32>(
      q, [](u32 i, u32 shift) { return u32((i32(i) - 99) / i32(shift + 40) + (i32(i) - 99) % i32(shift + 40) + 200); },
      false);
}

TEST_P(Lanes, SplitTheirIndexIntoBits) {
  buffer<std::array<u32, 6>> out(q, 256);
  const std::vector<u32> table = random_words(table_size);
  const buffer in(q, table);
  const auto pick = [](const u32* from, u32 i) {
    return std::array{from[i ^ 1], from[i ^ 5],  from[i % 4 * 600 + i / 4],
                      from[i | 2], from[i / 16], i < 48 ? from[i & 6] : 0};
  };
  q.launch(threads(256, 256), [=, in = in.data(), out = out.data()] {
    fixed_group_size<256>();
    out[local_id().x] = pick(in, local_id().x);
  });
  EXPECT_TRUE(compare(q.read(out), tabulate(256, [&](u32 i) { return pick(table.data(), i); })));
}

TEST_P(Lanes, MoveWholeStructures) {
  using Record = std::array<u32, 7>;
  const auto records = tabulate(300, [](u32 i) { return Record{i, ~i, 3 * i, scramble(i), 5, i * i, i ^ 9}; });
  const buffer in(q, records);
  const auto mix = [](const Record* from, u32 i) {
    const Record &own = from[i], &other = from[scramble(i) % 300];
    return i % 5 == 0 ? std::array{own[6], own[0], own[3]}
                      : std::array{other[0] + other[1], other[2] - other[6], other[3] + other[5]};
  };
  EXPECT_TRUE(compare(tabulate_on_device(300, [=, in = in.data()](u32 i) { return mix(in, i); }),
                      tabulate(300, [&](u32 i) { return mix(records.data(), i); })));
}

TEST_P(Lanes, DoNotDivideWhileInactive) {
  EXPECT_TRUE(matches_host([](u32 i) {
    const i32 narrow = i32(i % 5) - 2;
    const i64 wide = i64{i % 3} - 1;
    return std::array<i64, 4>{narrow > 0 || narrow < -1 ? INT32_MIN / narrow : 0,
                              narrow != 0 ? scramble(i) % u32(narrow) : 0, wide == 1 ? INT64_MIN / (wide * i) : 0,
                              wide != 0 ? i64(scramble_wide(i) / 2) % (wide * (i + 1)) : 0};
  }));
}

TEST_P(Lanes, TouchNoMemoryWhileInactive) {
  if (GetParam().target() != target::cpu) GTEST_SKIP() << "only the processor can be given pages that fault";
  const auto page = static_cast<u32>(getpagesize());
  auto* const pages =
      static_cast<u8*>(mmap(nullptr, std::size_t{3} * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(pages + page, page, PROT_READ | PROT_WRITE), 0);
  // By way of a buffer, since the launch would refuse the host's address.
  const buffer where(q, std::vector{std::span(pages + page, page)});
  const u32 words = page / 4;
  q.for_each(page + 10, [=, where = where.data()](std::size_t i) {
    if (i >= 3 && i - 3 < page) where->data()[i - 3] += 1;
  });
  q.for_each(words + 10, [=, where = where.data()](std::size_t i) {
    auto* const all = reinterpret_cast<u32*>(where->data());
    if (i >= 3 && i - 3 < words) all[i - 3] += 0x02020202;
  });
  q.for_each(words, [=, where = where.data()](std::size_t i) {
    auto* const all = reinterpret_cast<u32*>(where->data());
    if (i < 5 || 2 * (i - 5) >= words) return;
    all[2 * (i - 5)] *= 2;
    all[2 * (i - 5) + 1] *= 2;
  });
  q.wait();
  EXPECT_EQ(std::count(pages + page, pages + page + page, 6), page);
  munmap(pages, std::size_t{3} * page);
}

TEST_P(Lanes, KeepArraysOfTheirOwnAcrossBarriers) {
  const auto work = [](u32 i, auto wait) {
    std::array<u16, 40> counts{};
    std::array<u64, 9> wide{};
    for (u32 turn = 0; turn < 20; ++turn) {
      counts[turn] += ++counts[scramble(i + turn) % 40];
      wide[scramble(turn) % 9] += scramble_wide(i + counts[turn]);
      wait();
    }
    return std::accumulate(wide.begin(), wide.end(), u64{counts[i % 40]}, std::bit_xor{});
  };
  buffer<u64> out(q, 200);
  q.launch(threads(200, 100),
           [=, out = out.data()] { out[global_id().x] = work(global_id().x, [] { group::barrier(); }); });
  EXPECT_TRUE(compare(q.read(out), tabulate(200, [&](u32 i) { return work(i, [] {}); })));
}

TEST_P(Lanes, StrideOverTheGridBeforeABarrier) {
  const std::vector<u32> words = random_words(10'007);
  const buffer in(q, words);
  buffer<u32> total = filled<u32>(1, 0);
  q.launch(threads(300, 100), [in = in.span(), total = total.data()] {
    auto& sums = shared<u32[100]>();
    u32 sum = 0;
    for (std::size_t i = global_id().x; i < in.size() - local_id().x / 50 * 1500; i += global_size().x) sum += in[i];
    sums[local_id().x] = sum;
    group::barrier();
    atomic_add(*total, sums[99 - local_id().x]);
  });
  u32 expected = 0;
  for (u32 i = 0; i < words.size(); ++i) expected += i < words.size() - i % 100 / 50 * 1500 ? words[i] : 0;
  EXPECT_EQ(q.read(total)[0], expected);
}

TEST_P(Lanes, DrawDistinctTickets) {
  buffer<u32> next = filled<u32>(1, 0), covered = filled<u32>(1000, 0);
  q.for_each(500, [next = next.data(), covered = covered.data()](std::size_t i) {
    const u32 wanted = i % 5;
    if (wanted == 0) return;
    const u32 first = atomic_add(*next, wanted);
    for (u32 k = 0; k < wanted; ++k) atomic_add(covered[first + k], 1U);
  });
  EXPECT_TRUE(compare(q.read(covered), std::vector<u32>(1000, 1)));
}

TEST_P(Lanes, TakeTurnsAtALock) {
  if (GetParam().target() != target::cpu) GTEST_SKIP() << "only the processor promises that every thread progresses";
  buffer<u32> lock_and_count = filled<u32>(2, 0);
  q.for_each(1000, [words = lock_and_count.data()](std::size_t) {
    const std::atomic_ref lock(words[0]);
    while (lock.exchange(1, std::memory_order_acquire) != 0) {
    }
    ++words[1];
    lock.store(0, std::memory_order_release);
  });
  EXPECT_EQ(q.read(lock_and_count)[1], 1000);
}

// On cpu a short kernel starts again, with masks, when its lanes disagree.
TEST_P(Lanes, NothingHappensTwiceAtAnEdge) {
  for (const u32 edge : {0U, 5U, 64U, 100U, 256U}) {
    buffer sums = filled<u32>(256, 1), calls = filled<u32>(1, 0);
    q.launch(threads(256, 128), [=, sums = sums.data(), calls = calls.data()] {
      fixed_group_size<128>();
      const u32 i = group_id().x * 128 + local_id().x;
      if (i >= 250) return;
      if (i < 128) sums[i] += 2;
      if (i < edge) atomic_add(*calls, 1);
      if (i + 3 >= edge) sums[i] *= 5;
    });
    const auto expected = [&](u32 i) { return i >= 250 ? 1U : (i < 128 ? 3U : 1U) * (i + 3 >= edge ? 5 : 1); };
    EXPECT_TRUE(compare(q.read(sums), tabulate(256, expected))) << edge;
    EXPECT_EQ(q.read(calls)[0], std::min(edge, 250U));
  }
}

/// Each group counts by `step` from near a place where `T` wraps, and tests against a bound near its own values.
template <class T, int step, class Test> void check_tests_of_position(const queue& q, Test test) {
  constexpr u32 group = 64;
  using Bits = std::make_unsigned_t<T>;
  std::vector<std::array<Bits, 2>> cases;
  for (const Bits seam : {Bits{0}, static_cast<Bits>(Bits{1} << (8 * sizeof(T) - 1))})
    for (const int first : {-64, -33, -32, -31, -16, -15, -4, -1, 0, 1, 15, 16, 31, 40})
      for (const int apart : {-100, -1, 0, 1, 3, 4, 15, 16, 17, 31, 32, 63, 64, 100})
        cases.push_back({static_cast<Bits>(seam + first), static_cast<Bits>(seam + first + apart * step)});
  const auto passes = [test](std::array<Bits, 2> own, u32 i) {
    return test(static_cast<T>(own[0] + static_cast<Bits>(step) * i), static_cast<T>(own[1]));
  };
  const auto count = static_cast<u32>(cases.size()) * group;
  buffer in(q, cases);
  buffer out(q, std::vector<u32>(count));
  q.launch(threads(count, group), [passes, in = in.data(), out = out.data()] {
    fixed_group_size<group>();
    if (passes(in[group_id().x], local_id().x)) out[global_id().x] = 1;
  });
  EXPECT_TRUE(compare(q.read(out), tabulate(count, [&](u32 i) { return u32{passes(cases[i / group], i % group)}; })));
}

// On cpu a vector's least and greatest values answer for all its lanes.
TEST_P(Lanes, CompareTheirPositionWhereItWraps) {
  check_tests_of_position<u32, 1>(q, std::less());
  check_tests_of_position<i32, 1>(q, std::greater());
  check_tests_of_position<u32, -1>(q, std::equal_to());
  check_tests_of_position<u64, 3>(q, std::less_equal());
  check_tests_of_position<i64, -2>(q, std::greater_equal());
  check_tests_of_position<u8, 1>(q, std::not_equal_to());
  check_tests_of_position<u8, 20>(q, std::less());
  check_tests_of_position<u32, 1>(q, [](u32 index, u32 bound) { return u64{index} + 5 > u64{bound} * 2; });
  check_tests_of_position<i32, 1>(q, [](i32 index, i32 bound) { return index == 0 || (bound > 0 && bound < index); });
}

TEST_P(Lanes, BothArmsStoreToOnePlace) {
  const std::vector<u32> words = random_words(300);
  buffer in(q, words), out = filled<u32>(300, 0);
  q.for_each(300, [in = in.data(), out = out.data()](std::size_t i) {
    if (i % 100 == 0 || i % 100 == 99) {
      out[i] = in[i];
      return;
    }
    out[i] = in[i - 1] + in[i + 1];
  });
  const auto expected = [&](u32 i) { return i % 100 == 0 || i % 100 == 99 ? words[i] : words[i - 1] + words[i + 1]; };
  EXPECT_TRUE(compare(q.read(out), tabulate(300, expected)));
}

TEST_P(Lanes, ALaunchLargerThanTheCacheWritesAnyRange) {
  if (q.device().target() != target::cpu) GTEST_SKIP() << "only cpu has stores that pass the cache by";
  constexpr u32 count = 5003;
  for (const u32 first : {0U, 1U, 8U, 16U}) {
    buffer out = filled<u64>(count + 32, 7);
    q.launch(threads(1 << 25, 256), [out = out.data() + first] {
      fixed_group_size<256>();
      const u32 i = group_id().x * 256 + local_id().x;
      if (i < count) out[i] = scramble(i);
    });
    const auto expected = [&](u32 i) -> u64 { return i - first < count ? scramble(i - first) : 7; };
    EXPECT_TRUE(compare(q.read(out), tabulate(count + 32, expected))) << first;
  }
}

}  // namespace
}  // namespace weft_test
