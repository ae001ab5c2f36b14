// What can be launched, with which arguments, and on which grids.
#include "fixture.hpp"
#include "heap_counter.hpp"

#include <array>
#include <cassert>
#include <numeric>
#include <tuple>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(Kernels);
SUITE_ON_EVERY_DEVICE(Arguments);
SUITE_ON_EVERY_DEVICE(Grids);

constexpr grid one_thread = {.groups = {1}, .group_size = {1}};

void saxpy(std::span<float> y, float a, const float* x) {
  if (const std::size_t i = global_id().x; i < y.size()) y[i] += a * x[i];
}

template <class T> void store(T* out, T value) noexcept { *out = value; }
template <int Factor> void scale(std::span<int> data) { data[global_id().x] *= Factor; }

void report_shape(u32* out) {
  if (global_id() != index3<std::size_t>{}) return;
  out[0] = group_size().x;
  out[1] = group_count().x;
}

TEST_P(Kernels, AreFunctions) {
  const buffer x(q, tabulate(1000, [](u32 i) { return static_cast<float>(i); }));
  buffer y = filled(1000, 1.F);
  q.launch<saxpy>(threads(y.size()), y, 2.F, x);
  EXPECT_TRUE(compare(q.read(y), tabulate(1000, [](u32 i) { return static_cast<float>(2 * i + 1); })));
}

TEST_P(Kernels, AreTemplateInstances) {
  buffer data = filled(8, 1);
  q.launch<scale<3>>(threads(8, 8), data);
  q.launch<scale<5>>(threads(4, 4), data);
  EXPECT_EQ(q.read(data), (std::vector{15, 15, 15, 15, 3, 3, 3, 3}));
}

TEST_P(Kernels, AreLambdasWithCapturesOrArguments) {
  buffer data = filled(4, 0);
  const int captured = 10;
  int* const out = data.data();
  q.launch(one_thread, [=] { out[0] = captured; });
  q.launch(one_thread, [=](std::span<int> all, int more) { all[1] = captured + more; }, data, 1);
  q.launch(one_thread, [](auto all, auto value) { all[2] = value + all.size(); }, data, short{8});
  q.launch<[](int* all) { all[3] = 13; }>(one_thread, data);
  EXPECT_EQ(q.read(data), (std::vector{10, 11, 12, 13}));
}

TEST_P(Kernels, AreFunctionObjects) {
  struct Ramp {
    void operator()(int* out) const { out[global_id().x] = start + static_cast<int>(global_id().x); }
    int start;
  };
  buffer<int> data(q, 3);
  q.launch(threads(3, 3), Ramp{5}, data);
  EXPECT_EQ(q.read(data), (std::vector{5, 6, 7}));
}

TEST_P(Kernels, GiveEachThreadItsOwnCopyOfMutableCaptures) {
  buffer<u32> data(q, 1000);
  q.for_each(data.size(), [out = data.data(), counts = std::array<u32, 5>{1, 2, 3, 4, 5}](std::size_t i) mutable {
    counts[i % 5] += i;
    out[i] = counts[0] + counts[1] + counts[2] + counts[3] + counts[4];
  });
  EXPECT_TRUE(compare(q.read(data), tabulate(1000, [](u32 i) { return 15 + i; })));
}

TEST_P(Kernels, RunInOrderWithTheArgumentsOfTheirOwnLaunch) {
  buffer state = filled(1, 0U);
  u32 expected = 0;
  keep_busy(q);
  for (u32 step = 0; step < 3000; ++step) {
    q.launch(one_thread, [state = state.data(), step] { *state = *state * 31 + step; });
    expected = expected * 31 + step;
  }
  EXPECT_EQ(q.read(state)[0], expected);
}

TEST_P(Kernels, LaunchWithoutAllocatingOnceWarm) {
  SKIP_ON_CHECK("it keeps a history of each launch's accesses");
  buffer data = filled(64, 0);
  const auto launch_some = [&] {
    for (int i = 0; i < 100; ++i) {
      q.launch<scale<1>>(threads(64, 64), data);
      q.for_each(64, [data = data.span()](std::size_t i) {
        assert(data[i] >= 0);
        ++data[i];
      });
    }
  };
  launch_some();
  q.wait();
  EXPECT_EQ(heap_allocations_during(launch_some), 0U);
  EXPECT_GT(heap_allocations_during([&] { const queue another(q.device()); }), 0U)
      << "the counter does not see the runtime's allocations";
  EXPECT_EQ(q.read(data), std::vector(64, 200));
}

TEST_P(Arguments, ConvertAsInACall) {
  struct Metres {
    Metres(int count) : millimetres(count * 1000) {}
    int millimetres;
  };
  enum Unscoped { seven = 7 };
  buffer<float> out(q, 5);
  q.launch(
      one_thread,
      [](float* out, float from_int, float from_double, const Metres& length, i64 widened, bool flag) {
        out[0] = from_int;
        out[1] = from_double;
        out[2] = static_cast<float>(length.millimetres);
        out[3] = static_cast<float>(widened);
        out[4] = flag ? 1 : 0;
      },
      out, 3, 0.5, 2, seven, 256);
  EXPECT_EQ(q.read(out), (std::vector<float>{3, 0.5, 2000, 7, 1}));
}

TEST_P(Arguments, IntegersPassIfTheyFit) {
  buffer<u8> narrow(q, 1);
  buffer<i32> word(q, 1);
  q.launch<store<u8>>(one_thread, narrow, u64{255});
  q.launch<store<i32>>(one_thread, word, i64{INT32_MIN});
  EXPECT_EQ(q.read(narrow)[0], 255);
  EXPECT_EQ(q.read(word)[0], INT32_MIN);
}

TEST_P(Arguments, IntegersThatDoNotFitThrow) {
  buffer narrow = filled<u8>(1, 1);
  buffer word = filled<i32>(1, 1);
  buffer wide = filled<u64>(1, 1);
  EXPECT_TRUE(throws(errc::invalid_argument, {"argument 2 is 256", "0 to 255"},
                     [&] { q.launch<store<u8>>(one_thread, narrow, 256); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"2147483648", "to 2147483647"},
                     [&] { q.launch<store<i32>>(one_thread, word, 1U << 31); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"-4294967296"},
                     [&] { q.launch<store<i32>>(one_thread, word, -(i64{1} << 32)); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"is -1"}, [&] { q.launch<store<u64>>(one_thread, wide, -1); }));
  EXPECT_EQ(std::tuple(q.read(narrow)[0], q.read(word)[0], q.read(wide)[0]), std::tuple(1, 1, 1U));
}

TEST_P(Arguments, KeepTheirLayout) {
  struct [[gnu::packed]] Packed {
    u8 tag;
    u32 unaligned;
  };
  struct Bits {
    u32 low : 3;
    i32 middle : 9;
    u32 high : 20;
  };
  struct Empty {};
  buffer<i64> out(q, 9);
  q.launch(
      one_thread,
      [](char letter, Empty, Packed packed, std::pair<short, i64> pair, std::tuple<bool, float> tuple, Bits bits,
         i64* out) {
        const i64 values[] = {letter,   packed.unaligned, pair.first, pair.second, get<0>(tuple), i64(get<1>(tuple)),
                              bits.low, bits.middle,      bits.high};
        for (int i = 0; i < 9; ++i) out[i] = values[i];
      },
      'w', Empty{}, Packed{1, 0xdeadbeef}, std::pair<short, i64>{-2, i64{1} << 40}, std::tuple{true, 6.F},
      Bits{5, -200, 999'999}, out);
  EXPECT_EQ(q.read(out), (std::vector<i64>{'w', 0xdeadbeef, -2, i64{1} << 40, 1, 6, 5, -200, 999'999}));
}

TEST_P(Arguments, MayBeLarge) {
  std::array<u32, 5000> table;
  if (limits().max_argument_bytes < sizeof table + 64) GTEST_SKIP() << "the device takes less than 20 KB of arguments";
  // More than any ring of pending arguments is likely to hold.
  buffer sums = filled(table.size(), 0U);
  keep_busy(q);
  for (u32 round = 0; round < 40; ++round) {
    std::iota(table.begin(), table.end(), round);
    q.for_each(table.size(), [table, sums = sums.data()](std::size_t i) { sums[i] += table[i]; });
  }
  EXPECT_TRUE(compare(q.read(sums), tabulate(table.size(), [](u32 i) { return 40 * i + 780; })));
}

TEST_P(Arguments, OverTheDevicesLimitThrow) {
  const std::array<u8, 31'000> table = {};
  if (limits().max_argument_bytes >= sizeof table) GTEST_SKIP() << "the device takes all that the compiler accepts";
  buffer<u8> out(q, 10);
  EXPECT_TRUE(throws(errc::invalid_argument, {"bytes of arguments", std::to_string(limits().max_argument_bytes)},
                     [&] { q.for_each(10, [table, out = out.data()](std::size_t i) { out[i] = table[i]; }); }));
  EXPECT_TRUE(still_works(q));
}

TEST_P(Arguments, MayBeOverAligned) {
  struct alignas(128) Line {
    u32 words[32];
  };
  Line line;
  std::iota(line.words, line.words + 32, 100);
  buffer<Line> out(q, 32);
  for (u8 lead = 0; lead < 3; ++lead) {
    q.launch<store<u8>>(one_thread, reinterpret_cast<u8*>(out.data()), lead);
    q.for_each(32, [lead, line, out = out.data()](std::size_t i) {
      out[i] = line;
      out[i].words[0] = line.words[i] + lead;
    });
  }
  const auto got = q.read(out);
  for (u32 i = 0; i < 32; ++i) EXPECT_EQ(std::pair(got[i].words[0], got[i].words[31]), std::pair(102 + i, 131U));
}

struct Ids {
  index3<std::size_t> global, global_size;
  index3<u32> local, group, group_size, group_count;
  u32 rank, threads;

  bool operator==(const Ids&) const = default;
};

void report_ids(Ids* out) {
  const auto id = global_id(), size = global_size();
  out[(id.z * size.y + id.y) * size.x + id.x] = {id,           size,          local_id(),    group_id(),
                                                 group_size(), group_count(), group::rank(), group::size()};
}

std::vector<Ids> expected_ids(extent groups, extent shape) {
  const u32 width = groups.x * shape.x, height = groups.y * shape.y, depth = groups.z * shape.z;
  return tabulate(width * height * depth, [&](u32 i) {
    const u32 x = i % width, y = i / width % height, z = i / width / height;
    const index3 local = {x % shape.x, y % shape.y, z % shape.z};
    return Ids{.global = {x, y, z},
               .global_size = {width, height, depth},
               .local = local,
               .group = {x / shape.x, y / shape.y, z / shape.z},
               .group_size = {shape.x, shape.y, shape.z},
               .group_count = {groups.x, groups.y, groups.z},
               .rank = (local.z * shape.y + local.y) * shape.x + local.x,
               .threads = volume(shape)};
  });
}

TEST_P(Grids, GiveEveryThreadItsIds) {
  for (const extent groups : {extent(1), extent(5), extent(1, 1, 3), extent(3, 2, 4)}) {
    for (const extent shape : group_shapes()) {
      buffer out = filled(volume(groups) * volume(shape), Ids{});
      q.launch<report_ids>({.groups = groups, .group_size = shape}, out);
      EXPECT_TRUE(compare(q.read(out), expected_ids(groups, shape))) << describe(groups) << " of " << describe(shape);
    }
  }
}

TEST_P(Grids, ThreadsCoversACountWithWholeGroups) {
  buffer<u32> out(q, 2);
  for (const u32 count : {1, 127, 128, 129, 257, 100'000}) {
    q.launch<report_shape>(threads(count, 128), out);
    EXPECT_EQ(q.read(out), (std::vector{128U, (count + 127) / 128}));
    q.launch<report_shape>(threads(count), out);
    const auto chosen = q.read(out);
    EXPECT_EQ(chosen[1], (count + chosen[0] - 1) / chosen[0]);
  }
}

TEST_P(Grids, ForEachVisitsExactlyItsIndices) {
  for (const u32 count : {0, 1, 31, 255, 256, 257, 70'001}) {
    buffer visits = filled(count + 1100, 0U);
    q.for_each(count, [visits = visits.span()](std::size_t i) { atomic_add(visits[i], 1); });
    EXPECT_TRUE(compare(q.read(visits), tabulate(visits.size(), [&](u32 i) { return i < count ? 1U : 0U; })));
  }
}

TEST_P(Grids, EmptyOnesDoNothing) {
  buffer out = filled(1, 1);
  q.launch<store<i32>>(threads(0), out, 2);
  q.launch<store<i32>>(threads(0, 64), out, 2);
  q.launch<store<i32>>({.groups = {3, 0, 2}, .group_size = {4}}, out, 2);
  EXPECT_EQ(q.read(out)[0], 1);
}

TEST_P(Grids, TakeAnyIntegerTypeWithinRange) {
  buffer<u32> out(q, 2);
  q.launch<report_shape>({.groups = {i64{3}, u8{1}}, .group_size = {std::size_t{5}, short{2}}}, out);
  EXPECT_EQ(q.read(out), (std::vector{5U, 3U}));
  EXPECT_TRUE(throws(errc::invalid_argument, {"y dimension is -2"}, [] { extent(1, -2); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"x dimension is 4294967297"}, [] { extent((u64{1} << 32) + 1); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"-5"}, [] { threads(-5); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"number of groups"}, [] { threads(SIZE_MAX, 2); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"-1"}, [&] { q.for_each(-1, [](std::size_t) {}); }));
}

TEST_P(Grids, OverALimitThrowAndNameIt) {
  buffer out = filled(2, 9U);
  const auto refused = [&](const grid& shape, const std::string& cause, u32 limit) {
    return throws(errc::invalid_argument, {"report_shape", cause, std::to_string(limit)},
                  [&] { q.launch<report_shape>(shape, out); });
  };
  const device_limits& most = limits();
  EXPECT_TRUE(
      refused({.groups = {1}, .group_size = {most.max_group_size[0] + 1}}, "group size", most.max_group_size[0]));
  EXPECT_TRUE(
      refused({.groups = {1}, .group_size = {1, 1, most.max_group_size[2] + 1}}, "along z", most.max_group_size[2]));
  EXPECT_TRUE(refused({.groups = {1}, .group_size = {most.max_group_threads / 2 + 1, 2}}, "group size",
                      most.max_group_threads));
  EXPECT_TRUE(refused({.groups = {1}, .group_size = {1 << 16, 1 << 16}}, "group size", most.max_group_size[0]));
  EXPECT_TRUE(refused({.groups = {1, u64{most.max_groups[1]} + 1}, .group_size = {1}}, "along y", most.max_groups[1]));
  EXPECT_EQ(q.read(out), std::vector(2, 9U));
  EXPECT_TRUE(still_works(q));
}

TEST_P(Grids, NeedThreadsInAGroup) {
  buffer<u32> out(q, 2);
  EXPECT_TRUE(throws(errc::invalid_argument, {"group size", "at least 1"},
                     [&] { q.launch<report_shape>({.groups = {1}, .group_size = {4, 0}}, out); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"group size is 0"}, [] { threads(10, 0); }));
}

TEST_P(Grids, FollowADeclaredGroupSize) {
  const auto kernel = [](u32* out) {
    fixed_group_size<48>();
    report_shape(out);
  };
  buffer<u32> out(q, 2);
  q.launch(threads(100), kernel, out);
  EXPECT_EQ(q.read(out), (std::vector{48U, 3U}));
  q.launch(threads(48, 48), kernel, out);
  EXPECT_EQ(q.read(out), (std::vector{48U, 1U}));
  EXPECT_TRUE(throws(errc::invalid_argument, {"is 64 x 1 x 1", "declares 48 x 1 x 1"},
                     [&] { q.launch(threads(100, 64), kernel, out); }));
}

TEST_P(Grids, FollowADeclaredGroupSizeOfThreeDimensions) {
  const auto kernel = [](Ids* out) {
    fixed_group_size<5, 3, 2>();
    report_ids(out);
  };
  buffer<Ids> out(q, 120);
  q.launch({.groups = {2, 2}, .group_size = {5, 3, 2}}, kernel, out);
  EXPECT_TRUE(compare(q.read(out), expected_ids({2, 2}, {5, 3, 2})));
  EXPECT_TRUE(throws(errc::invalid_argument, {"declares 5 x 3 x 2"}, [&] { q.launch(threads(30, 30), kernel, out); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"one-dimensional"}, [&] { q.launch(threads(30), kernel, out); }));
}

constexpr std::size_t two_to_the_32 = std::size_t{1} << 32;

TEST_P(Grids, ForEachCountsPast32Bits) {
  SKIP_ON_CHECK("it would take an hour");
  if (is_software_driver() || GetParam().model().find("stand-in") != std::string::npos) {
    SKIP_UNLESS_FULL("it takes a minute on this driver");
  }
  buffer seen = filled<u64>(8, 0);
  q.for_each(two_to_the_32 + 3, [seen = seen.data()](std::size_t i) {
    if (i >= two_to_the_32 - 2) seen[(i - (two_to_the_32 - 2)) % 8] = i;
  });
  EXPECT_EQ(q.read(seen), tabulate(8, [](u32 i) -> u64 { return i < 5 ? two_to_the_32 - 2 + i : 0; }));
}

TEST_P(Grids, GlobalIdsCountPast32Bits) {
  SKIP_ON_CHECK("it would take an hour");
  SKIP_UNLESS_FULL("it runs four billion threads");
  constexpr std::size_t count = two_to_the_32 + 256;
  if (limits().max_groups[0] < count / 256 || !can_launch(256)) GTEST_SKIP() << "the device has no such grid";
  buffer seen = filled<u64>(2, 0);
  q.launch(threads(count, 256), [seen = seen.data()] {
    if (group_id().x + 1 != group_count().x || local_id().x != 255) return;
    seen[0] = global_id().x;
    seen[1] = global_size().x;
  });
  EXPECT_EQ(q.read(seen), (std::vector<u64>{count - 1, count}));
}

TEST_P(Grids, RunEachGroupOnceWhenAShortKernelTurnsLong) {
  buffer runs = filled<u32>(37, 0), results = filled<u32>(37, 0);
  for (const u32 turns : {0, 0, 0, 4000, 0, 0, 9000})
    q.launch({.groups = {runs.size()}, .group_size = {1}}, [turns, runs = runs.data(), results = results.data()] {
      const u32 me = group_id().x;
      for (u32 i = 0; i < turns; ++i) results[me] = scramble(results[me]);
      ++runs[me];
    });
  EXPECT_EQ(q.read(runs), std::vector<u32>(runs.size(), 7));
}

TEST_P(Grids, ReachAllOfABufferPast4Gigabytes) {
  SKIP_UNLESS_FULL("it fills 4 GB");
  if (is_software_driver()) GTEST_SKIP() << "software drivers have no buffer that large";
  if (limits().memory_bytes < 2 * two_to_the_32) GTEST_SKIP() << "the device has under 8 GB";
  buffer bytes = filled<u8>(two_to_the_32 + 100, 1);
  q.for_each(bytes.size(), [bytes = bytes.span()](std::size_t i) { bytes[i] += i >> 31; });
  q.copy(bytes.span().last(2), bytes.span().subspan(1, 2));
  EXPECT_EQ(q.read(bytes.span().first(4)), (std::vector<u8>{1, 3, 3, 1}));
  EXPECT_EQ(q.read(bytes.span().subspan(two_to_the_32 - 2, 4)), (std::vector<u8>{2, 2, 3, 3}));
}

}  // namespace
}  // namespace weft_test
