// Launches whose size is in a buffer.
#include "fixture.hpp"

#include <cassert>
#include <future>
#include <numeric>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(IndirectLaunches);

/// Adds each thread's position in the grid, and the grid's size, to the thread's own element.
void mark_position(u32* marks) {
  const auto id = global_id(), size = global_size();
  marks[(id.z * size.y + id.y) * size.x + id.x] += scramble(id.x + 1000 * (id.y + 1000 * id.z)) + size.z;
}

TEST_P(IndirectLaunches, RunEachGroupOnceAsAnOrdinaryLaunchDoes) {
  for (const std::vector<u32>& counts : {std::vector<u32>{1}, {7}, {9000}, {5, 3}, {1, 700}, {4, 3, 90}}) {
    const extent groups(counts[0], counts.size() > 1 ? counts[1] : 1, counts.size() > 2 ? counts[2] : 1), size(3, 2);
    const buffer on_device(q, counts);
    buffer<u32> direct = filled(volume(groups) * volume(size), 0U), indirect = filled(direct.size(), 0U);
    q.launch<mark_position>({groups, size}, direct);
    launch_indirect<mark_position>(q, {on_device, size}, indirect);
    EXPECT_TRUE(compare(q.read(indirect), q.read(direct))) << describe(groups);
  }
}

TEST_P(IndirectLaunches, DoNothingIfACountIsZero) {
  buffer<u32> marks = filled(1, 0U);
  for (const std::vector<u32>& counts : {std::vector<u32>{0}, {5, 0}, {UINT32_MAX, UINT32_MAX, 0}}) {
    const buffer on_device(q, counts);
    launch_indirect<mark_position>(q, {on_device, 1}, marks);
  }
  EXPECT_EQ(q.read(marks)[0], 0U);
}

/// Threads return before collectives, and the group's shared memory is full of the previous group's values.
void sum_rotated(u32* sums) {
  const u32 group = group_id().x, rank = group::rank(), running = 1 + group % group::size();
  const std::span<u32> values = dynamic_shared<u32>();
  if (rank >= running) return;
  values[rank] = scramble(group + rank);
  group::barrier();
  const u32 sum = group::reduce(values[(rank + 1) % running] * rank, std::plus{});
  if (rank == 0) sums[group] = sum;
}

TEST_P(IndirectLaunches, GiveEachGroupItsOwnSharedMemoryAndCollectives) {
  constexpr u32 groups = 150, size = 70;
  const buffer count(q, std::array{groups});
  buffer<u32> sums(q, groups);
  launch_indirect<sum_rotated>(q, {.groups = count, .group_size = size, .shared_bytes = size * sizeof(u32)}, sums);
  EXPECT_TRUE(compare(q.read(sums), tabulate(groups, [](u32 group) {
                        u32 sum = 0;
                        for (u32 rank = 0, running = 1 + group % size; rank < running; ++rank)
                          sum += scramble(group + (rank + 1) % running) * rank;
                        return sum;
                      })));
}

TEST_P(IndirectLaunches, ReportTheGroupThatFailed) {
  const buffer count(q, std::array{300U, 2U});
  launch_indirect(q, {count, 8}, [] {
    assert(group_id().x != 211 || group_id().y != 1 || local_id().x != 5);
    group::barrier();
  });
  EXPECT_TRUE(throws(errc::kernel_failed, {"in group (211, 1, 0), thread (5, 0, 0)"}, [&] { q.wait(); }));
  EXPECT_TRUE(still_works(q));
}

TEST_P(IndirectLaunches, MayOverwriteTheirOwnCount) {
  buffer<u32> count = filled(1, 5000U);
  for_each_indirect(q, count, [count = count.data()](std::size_t) { atomic_add(*count, 2U); });
  EXPECT_EQ(q.read(count)[0], 15000U);
}

TEST_P(IndirectLaunches, DoNotMakeTheHostWait) {
  buffer<u32> count = filled(1, 3U);
  const auto triple = [&] {
    for_each_indirect(q, count, [count = count.data()](std::size_t) { atomic_add(*count, 2U); });
  };
  triple();
  q.wait();
  std::promise<void> go;
  q.host_task([went = go.get_future()] { went.wait(); });
  triple();
  go.set_value();
  EXPECT_EQ(q.read(count)[0], 27U);
}

TEST_P(IndirectLaunches, ReadTheCountAgainAtEachReplayOfAGraph) {
  buffer<u32> count = filled(1, 1U), visits = filled(729, 0U);
  const graph step(q, [&] {
    for_each_indirect(q, count, [count = count.data(), visits = visits.data()](std::size_t i) {
      atomic_add(*count, 2U);
      ++visits[i];
    });
  });
  for (int replay = 0; replay < 7; ++replay) {
    step.replay();
    filled(100, 0xdeadU);  // It would take the memory of the launch's counts, if the graph did not keep that.
  }
  EXPECT_TRUE(compare(q.read(visits), tabulate(visits.size(), [](u32 i) {
                        u32 replays = 0;
                        for (u32 size = 1; size <= 729; size *= 3) replays += i < size ? 1 : 0;
                        return replays;
                      })));
}

TEST_P(IndirectLaunches, FailWithoutRunningIfTheCountIsOutOfRange) {
  buffer<u32> marks = filled(1, 0U);
  const buffer counts(q, std::array{65536U, 32768U});
  launch_indirect<mark_position>(q, {counts, 1}, marks);
  EXPECT_TRUE(throws(errc::kernel_failed, {"more than 2^31 - 1 groups"}, [&] { q.wait(); }));
  for (const auto& [count, why] : {std::pair<i64, std::string>{-1, "is negative"}, {i64{1} << 50, "2^31 - 1 groups"}}) {
    const buffer<i64> on_device = filled(1, count);
    for_each_indirect(q, on_device, [marks = marks.data()](std::size_t) { *marks = 1; });
    EXPECT_TRUE(throws(errc::kernel_failed, {why}, [&] { q.wait(); }));
  }
  EXPECT_EQ(q.read(marks)[0], 0U);
}

TEST_P(IndirectLaunches, RefuseBadCounts) {
  buffer<u32> four = filled(4, 1U);
  const std::array on_host{1U};
  const auto launch = [&](std::span<const u32> counts) { launch_indirect<mark_position>(q, {counts, 1}, four); };
  EXPECT_TRUE(throws(errc::invalid_argument, {"one, two or three counts"}, [&] { launch(four); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"one, two or three counts"}, [&] { launch({}); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"the number of groups is in host memory"}, [&] { launch(on_host); }));
}

}  // namespace
}  // namespace weft_test
