// Launches with a barrier across the grid.
#include "fixture.hpp"

#include <cassert>

namespace weft_test {
namespace {

class CooperativeLaunches : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    SKIP_WITHOUT_FENCES();
  }

  /// Every group that fits, except where the groups are threads of this process, which wait for each other slowly.
  u32 usable(u32 max_groups) const {
    return q.device().target() == target::cuda || full_tests_wanted() ? max_groups : std::min(max_groups, 3U);
  }
};
WEFT_INSTANTIATE_TEST_SUITE(CooperativeLaunches);

constexpr u32 rounds = 6;

/// The number of rounds that a thread takes part in. With `leaves`, some threads and some whole groups return early.
constexpr u32 rounds_of(u32 group, u32 rank, bool leaves) {
  return !leaves ? rounds : group % 3 == 0 ? rank % 3 : (rank + 2) % (rounds + 1);
}

constexpr u32 mix(const u32* values, u32 id, u32 count) { return scramble(values[count - 1 - id]) + values[id]; }

/// In each round a thread reads what one at the other end of the grid wrote in the round before.
void exchange_ends(whole_grid grid, u32* values, bool leaves) {
  const u32 group = group_id().y * group_count().x + group_id().x, id = group * group::size() + group::rank();
  const u32 count = group_count().x * group_count().y * group::size();
  for (u32 round = 0; round < rounds; ++round) {
    if (round == rounds_of(group, group::rank(), leaves)) return;
    const u32 next = mix(values, id, count);
    grid.barrier();
    values[id] = next;
    grid.barrier();
  }
}

std::vector<u32> exchanged(std::vector<u32> values, u32 group_size, bool leaves) {
  for (u32 round = 0; round < rounds; ++round)
    values = tabulate(values.size(), [&](u32 id) {
      const bool takes_part = round < rounds_of(id / group_size, id % group_size, leaves);
      return takes_part ? mix(values.data(), id, values.size()) : values[id];
    });
  return values;
}

TEST_P(CooperativeLaunches, SeeEachOthersWritesAfterTheBarrier) {
  for (const bool leaves : {false, true}) {
    for (const u32 size : {1, 45, 128}) {
      const u32 groups = usable(max_cooperative_groups<exchange_ends>(q, size));
      const std::vector<u32> start = random_words(groups * size);
      buffer values(q, start);
      launch_cooperative<exchange_ends>(q, {size == 45 ? extent(1, groups) : extent(groups), size}, values, leaves);
      EXPECT_TRUE(compare(q.read(values), exchanged(start, size, leaves)))
          << groups << " of " << size << ", " << leaves;
    }
  }
}

TEST_P(CooperativeLaunches, RunFromTwoQueuesAtOnceAndInAGraph) {
  const u32 size = 32, groups = usable(max_cooperative_groups<exchange_ends>(q, size));
  const queue other(q.device(), priority::high);
  std::vector<u32> expected = random_words(groups * size);
  buffer first(q, expected), second(q, expected);
  const graph step(other, [&] { launch_cooperative<exchange_ends>(other, {groups, size}, second, false); });
  for (int repeat = 0; repeat < 3; ++repeat) {
    launch_cooperative<exchange_ends>(q, {groups, size}, first, false);
    step.replay();
    expected = exchanged(expected, size, false);
  }
  EXPECT_TRUE(compare(q.read(first), expected));
  EXPECT_TRUE(compare(other.read(second), expected));
}

TEST_P(CooperativeLaunches, EndWhenAThreadFailsWhileOtherGroupsWait) {
  const auto kernel = [](whole_grid grid) {
    assert(global_id().x != global_size().x - 1);
    grid.barrier();
  };
  launch_cooperative(q, {usable(max_cooperative_groups(q, kernel, 32)), 32}, kernel);
  EXPECT_TRUE(throws(errc::kernel_failed, {"thread (31, 0, 0)"}, [&] { q.wait(); }));
  EXPECT_TRUE(still_works(q));
}

TEST_P(CooperativeLaunches, RefuseMoreGroupsThanRunTogether) {
  const u32 limit = max_cooperative_groups<exchange_ends>(q, 64);
  const auto launch = [&] { launch_cooperative<exchange_ends>(q, {limit + 1, 64}, nullptr, false); };
  if (const target kind = q.device().target();
      kind == target::vulkan || kind == target::opencl || kind == target::metal || kind == target::webgpu) {
    EXPECT_EQ(limit, 1U);
    EXPECT_TRUE(throws(errc::unsupported, {"does not promise that groups run at the same time"}, launch));
  } else {
    EXPECT_GE(limit, limits().compute_units);
    EXPECT_TRUE(throws(errc::invalid_argument, {"runs at most " + std::to_string(limit)}, launch));
  }
}

}  // namespace
}  // namespace weft_test
