// What is particular to Metal, through the public interface, on a Mac's GPUs or each of the stand-in's.
#include "stand_in_controls.hpp"
#include "tests/device/fixture.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdio>

namespace weft_test {
namespace {

std::vector<device> metal_devices() {
  std::vector<device> found;
  try {
    for (;;) found.emplace_back("metal:" + std::to_string(found.size()));
  } catch (const error&) {
    return found;
  }
}

using Metal = DeviceTest;
INSTANTIATE_TEST_SUITE_P(, Metal, testing::ValuesIn(metal_devices()), test::name_of_instance);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Metal);

/// Elements of a buffer that is an MTLBuffer of its own.
constexpr std::size_t large = 2 << 20;

TEST(MetalDevices, AreThere) {
  if (const char* const ci = std::getenv("CI"); metal_devices().empty() && (ci == nullptr || ci != std::string("true")))
    GTEST_SKIP() << why_absent(target::metal);
  EXPECT_EQ(why_absent(target::metal), "");
}

TEST_P(Metal, PointersMayAliasInEveryWay) {
  const auto kernel = [](u32* a, u32* b, const u32* c) {
    const u32 before = *c;
    *a += 1;
    *b *= 10;
    a[1] = *a + before;
    b[2] = *c;
  };
  std::array buffers = {buffer<u32>(q, large), buffer<u32>(q, large), buffer<u32>(q, large)};
  for (u32 choice = 0; choice < 27; ++choice) {
    const u32 a = choice % 3, b = choice / 3 % 3, c = choice / 9;
    std::vector<std::vector<u32>> expected = {{1, 0, 0}, {2, 0, 0}, {3, 0, 0}};
    for (u32 i = 0; i < 3; ++i) q.copy(expected[i], buffers[i].span().first(3));
    q.launch(threads(1, 1), kernel, buffers[a], buffers[b], buffers[c]);
    kernel(expected[a].data(), expected[b].data(), expected[c].data());
    for (u32 i = 0; i < 3; ++i) EXPECT_EQ(q.read(buffers[i].span().first(3)), expected[i]) << a << b << c;
  }
}

void scale(u32* __restrict out, const u32* __restrict in, constant_pointer<u32> factor) {
  out[global_id().x] = in[global_id().x] * *factor;
}

TEST_P(Metal, UnchangingBuffersShareAChunkWithWrittenOnes) {
  buffer out = filled(4, 0U), in = filled(4, 6U), factor = filled(1, 7U);
  q.launch<scale>(threads(4, 4), out, in, factor);
  EXPECT_EQ(q.read(out), std::vector(4, 42U));
}

template <std::size_t Count> void check_many_buffers(const queue& q) {
  std::vector<buffer<u32>> buffers;
  std::array<u32*, Count> pointers;
  for (u32 i = 0; i < Count; ++i) {
    pointers[i] = buffers.emplace_back(q, i % 4 == 0 && i < 40 ? large : 1).data();
    q.fill(std::span(pointers[i], 1), i);
  }
  q.for_each(Count, [pointers](std::size_t i) {
    if (*pointers[i] != i) std::abort();
    *pointers[i] += 100;
  });
  for (u32 i = 0; i < Count; ++i) EXPECT_EQ(q.read(std::span(pointers[i], 1))[0], 100 + i) << "of " << Count;
}

TEST_P(Metal, KernelsTakeMoreBuffersThanThereAreIndices) {
  check_many_buffers<26>(q);  // The most that are bound.
  check_many_buffers<32>(q);
  check_many_buffers<600>(q);
}

template <std::size_t Bytes> void check_arguments(const queue& q) {
  std::array<u8, Bytes - 8> table;
  for (u32 i = 0; i < table.size(); ++i) table[i] = scramble(i);
  buffer<u8> out(q, table.size());
  q.for_each(table.size(), [table, out = out.data()](std::size_t i) { out[i] = table[i]; });
  EXPECT_TRUE(compare(q.read(out), std::vector(table.begin(), table.end()))) << Bytes;
}

TEST_P(Metal, ArgumentsMayBeEitherSideOfFourKilobytes) {
  check_arguments<4080>(q);  // The count of a for_each takes 8 more.
  check_arguments<4088>(q);
  check_arguments<31'000>(q);
}

TEST_P(Metal, StoredPointersReachChunksThatComeAndGo) {
  struct Link {
    u32* to;
  };
  buffer<Link> link(q, 1);
  buffer total = filled(1, 0U);
  const queue other(q.device());
  for (u32 round = 0; round < 4; ++round) {
    keep_busy(q, 1U << 18);
    buffer<u32> target(q, large * (round + 1));
    q.fill(target.span().last(1), round);
    q.fill(link, Link{&target.span().back()});
    q.for_each(1, [link = link.data(), total = total.data()](std::size_t) { *total += ++*link->to; });
    // More than the pool keeps, so that Metal gets it back.
    buffer<char> passing(other, limits().memory_bytes / 7);
    passing = {};
    other.wait();
  }
  EXPECT_EQ(q.read(total)[0], 10U);
}

TEST_P(Metal, CopiesAndFillsKeepToTheirBytes) {
  constexpr u32 size = 200'000;
  std::vector<u8> expected = tabulate(size, [](u32 i) -> u8 { return scramble(i); });
  buffer data(q, expected);
  for (u32 step = 0; step < 120; ++step) {
    const u32 to = scramble(step) % 40, from = size / 2 + scramble(~step) % 40;
    const u32 count = scramble(step * 3) % 50 + (step % 4 == 0 ? 70'000 : 0);
    if (step % 3 == 0) {
      q.fill(data.span().subspan(to, count), static_cast<u8>(step));
      std::fill_n(&expected[to], count, step);
    } else {
      q.copy(data.span().subspan(from, count), data.span().subspan(to, count));
      std::copy_n(&expected[from], count, &expected[to]);
    }
    ASSERT_TRUE(q.read(data) == expected) << count << " bytes from " << from << " to " << to;
  }
}

TEST_P(Metal, FloatsWidenToDoublesWithoutArithmetic) {
  constexpr u32 special[] = {0, 1, 0x400000, 0x7fffff, 0x800000, 0x7f7fffff, 0x7f800000, 0x7fc00000};
  const std::vector<float> singles = tabulate(2000, [&](u32 i) {
    return std::bit_cast<float>(i < 16 ? special[i / 2] | i << 31 : (scramble(i) >> i % 16) & 0xff7fffff);
  });
  const buffer in(q, singles);
  const auto widen = [](const float* values, u32 i) {
    const std::array<double, 3> wide = {values[i], -static_cast<double>(values[i]),
                                        static_cast<double>(static_cast<short>(scramble(i)))};
    return std::bit_cast<std::array<u64, 3>>(wide);
  };
  EXPECT_TRUE(compare(tabulate_on_device(2000, [widen, in = in.data()](u32 i) { return widen(in, i); }),
                      tabulate(2000, [&](u32 i) { return widen(singles.data(), i); })));
}

TEST_P(Metal, ALaunchSaysWhatTheDeviceLacksAndWhere) {
  buffer wide = filled<u64>(1, 0);
  const auto refused = [&](const char* what, int line, const auto& kernel) {
    return throws(errc::unsupported, {what, "back_end_test.cpp:" + std::to_string(line)},
                  [&] { q.for_each(1, kernel); });
  };
  EXPECT_TRUE(refused("64-bit atomic", __LINE__, [x = wide.data()](std::size_t) { atomic_add(*x, 1); }));
}

TEST_P(Metal, FencesTakeVersion320) {
  buffer counter = filled(1, 0U);
  const auto launch = [&] { q.for_each(5, [x = counter.data()](std::size_t) { ++std::atomic_ref(*x); }); };
  if (q.device().version() < 320) {
    EXPECT_TRUE(throws(errc::unsupported, {"not relaxed", "macOS 15"}, launch));
  } else {
    launch();
    EXPECT_EQ(q.read(counter)[0], 5U);
  }
}

TEST_P(Metal, TheStandInIsNeverTheDefault) {
  SKIP_WITHOUT_STAND_IN();
  EXPECT_TRUE(is_software_driver());
  EXPECT_TRUE(q.device().model().starts_with("Stand-in"));
}

TEST_P(Metal, LaunchesBehindOtherWorkShareCommandBuffers) {
  SKIP_WITHOUT_STAND_IN();
  buffer count = filled(1, 0U), open = filled(1, 0U);
  const queue other(q.device());
  const auto count_up = [&] { q.for_each(1, [count = count.data()](std::size_t) { ++*count; }); };
  // A launch goes alone until its time is known.
  count_up();
  count_up();
  q.wait();
  const auto commits = ask_stand_in<long>("count_commits");
  q.for_each(1, [open = open.data()](std::size_t) {
    while (atomic_add(*open, 0) == 0) {
    }
  });
  for (int i = 0; i < 200; ++i) count_up();
  EXPECT_LE(ask_stand_in<long>("count_commits") - commits, 100);
  other.fill(open, 1U);
  EXPECT_EQ(q.read(count)[0], 202U);
}

TEST_P(Metal, NothingOutlivesAQueue) {
  SKIP_WITHOUT_STAND_IN();
  const auto use_a_queue = [&] {
    const queue brief(q.device());
    brief.wait(q.record());
    EXPECT_TRUE(still_works(brief));
    brief.record().wait();
    EXPECT_EQ(brief.read(buffer(brief, std::vector(100'000, 3)))[0], 3);
    q.wait();
  };
  const auto census = [] {
    std::vector<long> counts;
    for (const char* name : {"MTLCommandQueue", "MTLComputeCommandEncoder", "MTLBuffer", "MTLLibrary", "MTLFunction",
                             "MTLComputePipelineState"})
      counts.push_back(ask_stand_in<long>("count_alive", name));
    return counts;
  };
  use_a_queue();
  const std::vector<long> before = census();
  for (int i = 0; i < 3; ++i) use_a_queue();
  EXPECT_EQ(census(), before);
}

[[noreturn]] void lose(const device& victim) {
  const queue q(victim), other(victim);
  buffer<u32> data(q, 1);
  ask_stand_in<void>("fail_next", "Caused GPU Timeout Error");
  const bool is_lost = throws(errc::device_lost, {"GPU Timeout"}, [&] { q.fill(data, 1U), q.wait(); }) &&
                       throws(errc::device_lost, {"GPU Timeout"}, [&] { other.fill(data, 2U); });
  std::exit(is_lost ? 0 : 1);
}

TEST_P(Metal, ACommandBuffersErrorIsThrownAndLosesTheDevice) {
  SKIP_WITHOUT_STAND_IN();
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(lose(GetParam()), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace weft_test
