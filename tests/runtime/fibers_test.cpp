#include "runtime/backends/cpu/fibers.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <vector>

namespace weft::runtime::cpu {
namespace {

using image::CpuSync;

struct Thread {
  std::uint64_t sync(CpuSync operation, std::uint32_t word = 0, std::uint32_t operand = 0) const {
    return group->sync(group, operation, word, operand);
  }

  image::CpuGroup* group;
  std::uint32_t rank;
};

/// What `body` gives in each thread of a group.
template <class Body>
std::vector<std::uint64_t> run_group(std::array<std::uint32_t, 3> size, const Body& body,
                                     std::size_t private_bytes = 0) {
  struct Arguments {
    const Body& body;
    std::uint64_t* results;
  };
  std::vector<std::uint64_t> results(size[0] * size[1] * size[2], UINT64_MAX);
  const Arguments arguments{body, results.data()};
  const auto fibers = std::make_unique<Fibers>();
  std::ranges::copy(size, fibers->size);
  fibers->run(
      [](const void* block, image::CpuGroup* group, std::uint32_t x, std::uint32_t y, std::uint32_t z) {
        const auto& given = *static_cast<const Arguments*>(block);
        const std::uint32_t rank = (z * group->size[1] + y) * group->size[0] + x;
        given.results[rank] = given.body(Thread{group, rank});
      },
      &arguments, static_cast<std::uint32_t>(results.size()), private_bytes);
  return results;
}

TEST(Fibers, BarriersHoldEveryThreadThatHasNotReturned) {
  constexpr std::uint32_t rounds = 5, staying = 512;
  std::uint32_t arrivals = 0;
  const auto results = run_group({16, 8, 8}, [&](Thread thread) {
    bool right = true;
    for (std::uint32_t round = 1; round <= rounds && thread.rank % 2 == 0; ++round) {
      ++arrivals;
      thread.sync(CpuSync::barrier);
      right &= arrivals == round * staying;
      thread.sync(CpuSync::barrier);
    }
    return right;
  });
  EXPECT_EQ(results, std::vector<std::uint64_t>(1024, 1));
}

TEST(Fibers, ShufflesStayInsideASubgroupEvenAShortOne) {
  const auto shuffled = [](CpuSync operation, std::uint32_t operand) {
    return run_group({5, 2, 2}, [=](Thread thread) { return thread.sync(operation, thread.rank, operand); });
  };
  using Ranks = std::vector<std::uint64_t>;
  EXPECT_EQ(shuffled(CpuSync::shuffle_index, 21),
            (Ranks{5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 16, 17, 18, 19}));
  EXPECT_EQ(shuffled(CpuSync::shuffle_up, 2),
            (Ranks{0, 1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 16, 17, 16, 17}));
  EXPECT_EQ(shuffled(CpuSync::shuffle_down, 3),
            (Ranks{3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 13, 14, 15, 19, 17, 18, 19}));
  EXPECT_EQ(shuffled(CpuSync::shuffle_butterfly, 1),
            (Ranks{1, 0, 3, 2, 5, 4, 7, 6, 9, 8, 11, 10, 13, 12, 15, 14, 17, 16, 19, 18}));
  EXPECT_EQ(shuffled(CpuSync::shuffle_down, UINT32_MAX), shuffled(CpuSync::shuffle_down, 0));
}

TEST(Fibers, ABallotCountsNoThreadThatHasReturned) {
  const auto results = run_group({4, 1, 1}, [](Thread thread) {
    thread.sync(CpuSync::ballot, 1);
    return thread.rank == 1 ? 0 : thread.sync(CpuSync::ballot, thread.rank != 2);
  });
  EXPECT_EQ(results, (std::vector<std::uint64_t>{0b1001, 0, 0b1001, 0b1001}));
}

TEST(Fibers, ACollectiveWaitsForALaneThatPollsALaterSubgroup) {
  bool flag = false;
  const auto results = run_group({32, 1, 1}, [&](Thread thread) {
    if (thread.rank == 31) flag = true;
    while (thread.rank == 3 && !flag) thread.sync(CpuSync::yield);
    return thread.sync(CpuSync::ballot, 1);
  });
  EXPECT_EQ(results, std::vector<std::uint64_t>(32, 0xffff));
}

TEST(Fibers, RegistersAndLargeArraysSurviveASwitch) {
  using Array = std::array<std::uint32_t, 100'000>;
  const auto results = run_group(
      {3, 1, 1},
      [](Thread thread) {
        Array array;
        array.fill(thread.rank);
        double sum = 0;
        for (int step = 0; step < 4; ++step)
          sum += 0.25 * static_cast<double>(thread.sync(CpuSync::ballot, 1) + thread.rank);
        return std::accumulate(array.begin(), array.end(), static_cast<std::uint64_t>(sum));
      },
      sizeof(Array));
  EXPECT_EQ(results, (std::vector<std::uint64_t>{7, 100'008, 200'009}));
}

}  // namespace
}  // namespace weft::runtime::cpu
