// Subgroups of a fixed size, and collectives among some of their lanes.
#include "fixture.hpp"

#include <array>
#include <bit>

namespace weft_test {
namespace {

class LaneSubsets : public DeviceTest {
 protected:
  /// The last subgroup of most sizes is then only partly full.
  static constexpr u32 threads = 100;

  template <class Kernel, class Expected> void check_each_thread(Kernel kernel, Expected expected) const {
    buffer<decltype(kernel())> found(q, 2 * threads);
    q.launch(grid{2, {10, 10}}, [kernel, to = found.data()] { to[group_id().x * threads + group::rank()] = kernel(); });
    EXPECT_EQ(q.read(found), tabulate(2 * threads, [&](u32 id) { return expected(id % threads); }));
  }
};
WEFT_INSTANTIATE_TEST_SUITE(LaneSubsets);

/// Appends digits in base 3, which shows the order in which values were combined.
constexpr std::pair<u32, u32> join(std::pair<u32, u32> left, std::pair<u32, u32> right) {
  return {left.first * right.second + right.first, left.second * right.second};
}
constexpr std::pair<u32, u32> digit_of(u32 rank) { return {scramble(rank), 3}; }

/// Joins the digits of the threads from `first` up to `end` that `is_member` accepts.
template <class Test> u32 joined(u32 first, u32 end, Test is_member) {
  std::pair<u32, u32> total{0, 1};
  for (u32 rank = first; rank < end; ++rank)
    if (is_member(rank)) total = join(total, digit_of(rank));
  return total.first;
}

TEST_P(LaneSubsets, AFixedSizeHoldsOnEveryDevice) {
  const auto check_size = [&]<u32 Size>() {
    check_each_thread(
        [] {
          fixed_subgroup_size<Size>();
          const u32 rank = group::rank();
          const u64 votes = subgroup::ballot(rank % 3 == 0);
          // Only some subgroups reach this collective.
          const u32 sum = subgroup::id() % 2 == 1 ? subgroup::reduce(digit_of(rank), join).first : 0;
          return std::array<u64, 4>{subgroup::size() * 100 + subgroup::lane(), votes, sum,
                                    group::reduce(rank, std::plus())};
        },
        [](u32 rank) {
          const u32 first = rank / Size * Size, end = std::min(first + Size, threads);
          u64 votes = 0;
          for (u32 other = first; other < end; ++other) votes |= u64{other % 3 == 0} << (other - first);
          return std::array<u64, 4>{Size * 100 + rank % Size, votes,
                                    rank / Size % 2 == 1 ? joined(first, end, [](u32) { return true; }) : 0,
                                    threads * (threads - 1) / 2};
        });
  };
  check_size.template operator()<32>();
  check_size.template operator()<64>();
  check_size.template operator()<8>();
}

TEST_P(LaneSubsets, BothSidesOfABranchHaveCollectivesOfTheirOwn) {
  const auto side_of = [](u32 rank) { return scramble(rank + 7) % 3 == 0; };
  const u32 width = limits().subgroup_size;
  check_each_thread(
      [side_of] {
        const u32 rank = group::rank();
        const u64 chosen = subgroup::ballot(side_of(rank));
        return side_of(rank) ? subgroup::lanes(chosen).reduce(digit_of(rank), join).first
                             : subgroup::lanes(~chosen).inclusive_scan(digit_of(rank), join).first;
      },
      [&](u32 rank) {
        const u32 first = rank / width * width;
        return joined(first, side_of(rank) ? std::min(first + width, threads) : rank + 1,
                      [&](u32 other) { return side_of(other) == side_of(rank); });
      });
}

TEST_P(LaneSubsets, SegmentsLoopApartAndOrderTheirSharedMemory) {
  check_each_thread(
      [] {
        fixed_subgroup_size<32>();
        auto& values = shared<u32[threads]>();
        const u32 rank = group::rank();
        const subgroup::lanes four = subgroup::lanes::segment(4);
        u32 value = rank;
        for (u32 turn = 0; turn < rank / 4 % 5; ++turn) {
          values[rank] = value;
          four.barrier();
          value = values[rank - four.rank() + (four.rank() + 1) % 4];
          four.barrier();
        }
        return value;
      },
      [](u32 rank) { return rank / 4 * 4 + (rank + rank / 4 % 5) % 4; });
}

TEST_P(LaneSubsets, ActiveLanesShareOneAtomicOperation) {
  buffer<u32> count = filled(1, 0U), slots = filled(threads, 0U);
  q.launch(grid{2, threads}, [count = count.data(), slots = slots.data()] {
    if (group::rank() % 2 == 0) return;
    const subgroup::lanes active = subgroup::lanes::active();
    const u32 first = active.shuffle(active.rank() == 0 ? atomic_add<scope::system>(*count, active.size()) : 0, 0);
    slots[first + active.rank()] = 1;
  });
  EXPECT_EQ(q.read(count)[0], threads);
  EXPECT_EQ(q.read(slots), std::vector(threads, 1U));
}

TEST_P(LaneSubsets, TheLargestGroupThatADeviceOffersWorks) {
  const u32 largest = q.device().limits().max_group_threads;
  ASSERT_LE(largest, group::max_size);
  buffer<u32> firsts = filled(largest, 0U);
  const auto kernel = [firsts = firsts.data()] {
    fixed_subgroup_size<32>();
    firsts[group::rank()] = subgroup::shuffle(group::rank(), 0);
  };
  q.launch(grid{1, largest}, kernel);
  const std::vector<u32> found = q.read(firsts);
  for (u32 rank = 0; rank < largest; ++rank) ASSERT_EQ(found[rank], rank / 32 * 32);
  EXPECT_THROW(q.launch(grid{1, {group::max_size / 2, 4}}, kernel), error);
}

}  // namespace
}  // namespace weft_test
