// Recording a queue's work, and replaying it.
#include "fixture.hpp"

#include <weft/algorithms.hpp>

#include <cassert>
#include <numeric>
#include <thread>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(Graphs);

void mix(std::span<u32> data, u32 step) {
  if (const std::size_t i = global_id().x; i < data.size()) data[i] = data[i] * 3 + step;
}

TEST_P(Graphs, RunOnlyWhenReplayed) {
  buffer data = filled<u32>(100, 1);
  const graph steps(q, [&] {
    for (u32 step = 0; step < 20; ++step) q.launch<mix>(threads(100), data, step);
  });
  u32 expected = 1;
  for (int replays = 0; replays < 4; ++replays) {
    EXPECT_EQ(q.read(data), std::vector(100, expected));
    for (int i = 0; i < replays; ++i) {
      steps.replay();
      for (u32 step = 0; step < 20; ++step) expected = expected * 3 + step;
    }
    EXPECT_EQ(q.read(data), std::vector(100, expected));
  }
  graph().replay();
  graph(q, [] {}).replay();
}

TEST_P(Graphs, HoldFillsAndCopiesAndLargeArguments) {
  using Triple = std::array<u32, 3>;
  std::vector<u32> in(64), out(64);
  buffer<u32> first(q, 64), second(q, 64);
  buffer<Triple> odd(q, 5);
  std::array<u32, 300> table{};
  std::iota(table.begin(), table.end(), 0);
  const graph all(q, [&] {
    q.copy_async(in, first);
    q.fill(odd, Triple{1, 2, 3});
    q.fill(second, 9U);
    q.copy(view(first, 8, 8).slice(1, 0, 4), view(second, 8, 8).slice(1, 0, 4));
    q.for_each(64, [table, data = second.data(), odd = odd.data()](std::size_t i) {
      data[i] += table[4 * i] + odd[i % 5][i % 3];
    });
    q.copy(second, first);
    q.copy_async(first, out);
  });
  table = {};
  for (const u32 seed : {1, 2}) {
    std::ranges::copy(random_words(64, seed), in.begin());
    all.replay();
    q.wait();
    EXPECT_TRUE(compare(out, tabulate(64, [&](u32 i) { return (i % 8 < 4 ? in[i] : 9) + 4 * i + 1 + i % 3; })));
  }
}

TEST_P(Graphs, KeepTheMemoryOfDestroyedBuffers) {
  buffer<u32> out(q, 100);
  ASSERT_TRUE(still_works(q));  // The queue may take a buffer for its reports.
  const u64 buffers = GetParam().memory().buffers;
  std::optional<graph> work(std::in_place, q, [&] {
    buffer<u32> temporary(q, 100);
    q.fill(temporary, 5U);
    q.launch<mix>(threads(100), temporary, 1);
    q.copy(temporary, out);
  });
  const buffer bystander = filled<u32>(100, 0);
  work->replay();
  EXPECT_EQ(GetParam().memory().buffers, buffers + 2);
  work.reset();
  EXPECT_EQ(GetParam().memory().buffers, buffers + 1);
  EXPECT_EQ(q.read(out), std::vector(100, 16U));
  EXPECT_EQ(q.read(bystander), std::vector(100, 0U));
}

TEST_P(Graphs, HoldStandardKernels) {
  const std::size_t count = GetParam().target() == target::check || is_software_driver() ? 3000 : 300'000;
  buffer<u32> data(q, count);
  const graph sums(q, [&] { inclusive_scan(q, data, data, std::plus{}); });
  for (const u32 seed : {1, 2}) {
    std::vector<u32> words = random_words(count, seed);
    q.copy(words, data);
    sums.replay();
    std::partial_sum(words.begin(), words.end(), words.begin());
    EXPECT_TRUE(compare(q.read(data), words));
  }
}

TEST_P(Graphs, ReportEachReplaysFailure) {
  buffer data = filled<u32>(1, 0);
  const graph counts(q, [&] {
    q.launch<mix>(threads(1), data, 1);
    q.for_each(1, [data = data.data()](std::size_t) { assert(*data != 4); });
  });
  for (int round = 0; round < 2; ++round) {
    q.fill(data, 0U);
    counts.replay();
    q.wait();
    counts.replay();
    EXPECT_TRUE(throws(errc::kernel_failed, {"*data != 4"}, [&] { q.wait(); }));
  }
}

TEST_P(Graphs, RefuseWhatBlocks) {
  buffer data = filled<u32>(4, 1);
  const event earlier = q.record();
  const auto refused = [&](const std::function<void()>& call) {
    return throws(errc::invalid_argument, {"graph is being recorded"}, [&] { graph(q, call); });
  };
  EXPECT_TRUE(refused([&] { q.wait(); }));
  EXPECT_TRUE(refused([&] { q.read(data); }));
  EXPECT_TRUE(refused([&] { q.record(); }));
  EXPECT_TRUE(refused([&] { q.wait(earlier); }));
  EXPECT_TRUE(refused([&] { buffer(q, std::array{1}); }));
  EXPECT_TRUE(still_works(q));
}

TEST_P(Graphs, NestAndLeaveOtherThreadsAlone) {
  buffer data = filled<u32>(1, 1), other = filled<u32>(1, 1);
  const graph inner(q, [&] {
    q.launch<mix>(threads(1), data, 0);
    q.launch<mix>(threads(1), data, 1);
  });
  const graph outer(q, [&] {
    inner.replay();
    std::thread([&] { q.launch<mix>(threads(1), other, 0); }).join();
    inner.replay();
  });
  EXPECT_EQ(q.read(other)[0], 3U);
  outer.replay();
  EXPECT_EQ(q.read(data)[0], 91U);
  EXPECT_EQ(q.read(other)[0], 3U);
}

}  // namespace
}  // namespace weft_test
