// Threads that return before a barrier or a collective, and threads that skip one.
#include "teams.hpp"

#include <array>
#include <cassert>
#include <functional>

namespace weft_test {
namespace {

/// A linear map. Composing them is associative and not commutative, so a result shows the order of its parts.
struct Map {
  u32 scale, shift;

  friend Map operator*(Map first, Map second) {
    return {first.scale * second.scale, first.shift * second.scale + second.shift};
  }
  bool operator==(const Map&) const = default;
};

constexpr Map start = {3, 4};
constexpr u32 untouched = 0xabad1dea;

Map map_of(u32 id) { return {scramble(id) | 1, id}; }

class ReturnedThreads : public DeviceTest {
 protected:
  /// Which threads go on, of one group for each pattern.
  static std::vector<u32> patterns(u32 size) {
    return tabulate(std::size_t{pattern_count} * size, [size](u32 id) -> u32 {
      const u32 rank = id % size;
      const std::array<bool, pattern_count> runs = {
          true, false, rank < size * 2 / 3, rank >= size / 2, scramble(id) % 2 == 0, scramble(id) % 23 == 0};
      return runs[id / size] ? 1 : 0;
    });
  }

  /// Threads that go on give `kernel()`, which must be `expected(flat id, the running threads of its team)`.
  template <class Kernel, class Expected> void check(bool by_subgroup, const Kernel& kernel, const Expected& expected) {
    using Result = decltype(kernel());
    for (const extent shape : group_shapes(256)) {
      const u32 size = volume(shape);
      const std::vector<u32> runs = patterns(size);
      const buffer on_device(q, runs);
      buffer out = filled(runs.size(), Result{});
      q.launch({.groups = {pattern_count}, .group_size = shape}, [kernel, runs = on_device.data(), out = out.data()] {
        if (runs[flat_id()] == 0) return;
        out[flat_id()] = kernel();
      });
      const auto reference = [&](u32 id) {
        const Team team = team_of(id, size, by_subgroup ? limits().subgroup_size : size);
        std::vector<u32> running;
        for (u32 other = team.first; other < team.first + team.size; ++other)
          if (runs[other] != 0) running.push_back(other);
        return runs[id] != 0 ? expected(id, team, running) : Result{};
      };
      EXPECT_TRUE(compare(q.read(out), tabulate(runs.size(), reference))) << "in groups of " << describe(shape);
    }
  }

  static constexpr u32 pattern_count = 6;
};

WEFT_INSTANTIATE_TEST_SUITE(ReturnedThreads);

/// The total, the inclusive scan and the exclusive scan.
std::array<Map, 3> combined(u32 id, Team /*team*/, const std::vector<u32>& running) {
  std::array<Map, 3> result = {{{1, 0}, {1, 0}, start}};
  for (const u32 other : running) {
    result[0] = result[0] * map_of(other);
    if (other <= id) result[1] = result[1] * map_of(other);
    if (other < id) result[2] = result[2] * map_of(other);
  }
  return result;
}

/// What shuffles from the next thread and from the first give, and the count of odd ids.
std::array<u32, 3> exchanged(u32 id, Team team, const std::vector<u32>& running) {
  const auto from = [&](u32 source) { return std::ranges::count(running, source) != 0 ? source : id; };
  return {from(id + 1), from(team.first),
          static_cast<u32>(std::ranges::count_if(running, [](u32 other) { return other % 2 != 0; }))};
}

TEST_P(ReturnedThreads, TakeNoPartInASubgroupsReductionsAndScans) {
  const auto kernel = [] {
    const Map mine = map_of(flat_id());
    return std::array{subgroup::reduce(mine, std::multiplies{}), subgroup::inclusive_scan(mine, std::multiplies{}),
                      subgroup::exclusive_scan(mine, start, std::multiplies{})};
  };
  check(true, kernel, combined);
}

TEST_P(ReturnedThreads, TakeNoPartInAGroupsReductionsAndScans) {
  const auto kernel = [] {
    const Map mine = map_of(flat_id());
    return std::array{group::reduce(mine, std::multiplies{}), group::inclusive_scan(mine, std::multiplies{}),
                      group::exclusive_scan(mine, start, std::multiplies{})};
  };
  check(false, kernel, combined);
}

TEST_P(ReturnedThreads, TakeNoPartInASubgroupsShufflesAndVotes) {
  const auto kernel = [] {
    const u32 id = flat_id();
    return std::array<u32, 3>{subgroup::shuffle_down(id, 1), subgroup::broadcast(id),
                              static_cast<u32>(std::popcount(subgroup::ballot(id % 2 != 0)))};
  };
  check(true, kernel, exchanged);
}

TEST_P(ReturnedThreads, TakeNoPartInAGroupsShufflesAndVotes) {
  const auto kernel = [] {
    const u32 id = flat_id();
    return std::array{group::shuffle_down(id, 1), group::broadcast(id), group::barrier_count(id % 2 != 0)};
  };
  check(false, kernel, exchanged);
}

TEST_P(ReturnedThreads, HaveArrivedAtBarriersAndTheirWritesAreSeen) {
  constexpr u32 size = 96, first = 10, end = 41;
  buffer out = filled(size, untouched);
  q.launch(threads(size, size), [out = out.data()] {
    auto& tile = shared<u32[size]>();
    const u32 self = group::rank();
    tile[self] = scramble(self);
    if (self < first || self >= end) return;
    group::barrier();
    out[self] = tile[size - 1 - self];
  });
  const auto expected = [](u32 i) { return i < first || i >= end ? untouched : scramble(size - 1 - i); };
  EXPECT_TRUE(compare(q.read(out), tabulate(size, expected)));
}

TEST_P(ReturnedThreads, MayLeaveALoopOfCollectivesOneByOne) {
  constexpr u32 size = 70, max_iterations = 9;
  const auto iterations_of = [](u32 rank) { return scramble(rank) % max_iterations; };
  buffer out = filled(size, 0U);
  q.launch(threads(size, size), [out = out.data(), iterations_of] {
    u32 sum = 0;
    for (u32 turn = 0; turn < iterations_of(group::rank()); ++turn) {
      assert(sum < 10'000);
      sum += group::reduce(1U, std::plus{});
    }
    out[group::rank()] = sum;
  });
  const auto expected = [&](u32 rank) {
    u32 sum = 0;
    for (u32 other = 0; other < size; ++other) sum += std::min(iterations_of(rank), iterations_of(other));
    return sum;
  };
  EXPECT_TRUE(compare(q.read(out), tabulate(size, expected)));
}

TEST_P(ReturnedThreads, WholeSubgroupsMaySkipTheirCollectivesByAnyTest) {
  const u32 width = limits().subgroup_size;
  buffer out = filled(2 * width, 0U);
  q.launch(threads(out.size(), 2 * width), [out = out.data(), width] {
    u32 sum = 1;
    if (group::rank() < width) sum = subgroup::reduce(2U, std::plus{});
    out[group::rank()] = group::reduce(sum, std::plus{});
  });
  EXPECT_EQ(q.read(out), std::vector(out.size(), (2 * width + 1) * width));
}

TEST_P(ReturnedThreads, OneThatSkipsACollectiveAndReachesAnotherFailsTheLaunch) {
  buffer out = filled(64, 0U);
  constexpr int line = __LINE__ + 3;
  const auto kernel = [out = out.data()](u32 taking_part) {
    u32 sum = 0;
    if (group::rank() < taking_part) sum = group::reduce(1U, std::plus{});
    out[group::rank()] = group::broadcast(sum);
  };
  q.launch(threads(64, 64), kernel, 20);
  EXPECT_TRUE(throws(errc::kernel_failed, {"returned_thread_test.cpp:" + std::to_string(line)}, [&] { q.wait(); }));
  q.launch(threads(64, 64), kernel, 64);
  EXPECT_EQ(q.read(out), std::vector(64, 64U));
}

}  // namespace
}  // namespace weft_test
