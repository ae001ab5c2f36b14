// Subgroup and group collectives, against serial references, for groups of awkward shapes.
#include "teams.hpp"

#include <algorithm>
#include <array>

namespace weft_test {
namespace {

template <class T> struct Combined {
  T total, inclusive, exclusive;

  bool operator==(const Combined&) const = default;
};

template <class T, class Op> void combine(const T* in, T init, Combined<T>* of_subgroup, Combined<T>* of_group) {
  const T value = in[flat_id()];
  of_subgroup[flat_id()] = {subgroup::reduce(value, Op{}), subgroup::inclusive_scan(value, Op{}),
                            subgroup::exclusive_scan(value, init, Op{})};
  of_group[flat_id()] = {group::reduce(value, Op{}), group::inclusive_scan(value, Op{}),
                         group::exclusive_scan(value, init, Op{})};
}

template <class T, class Op>
std::vector<Combined<T>> combine_serially(const std::vector<T>& in, T init, Op op, u32 group_threads, u32 width) {
  std::vector<Combined<T>> out(in.size());
  for (u32 first = 0, end = 0; first < in.size(); first = end) {
    end = first + team_of(first, group_threads, width).size;
    for (u32 i = first; i < end; ++i) {
      out[i].inclusive = i == first ? in[i] : op(out[i - 1].inclusive, in[i]);
      out[i].exclusive = i == first ? init : op(init, out[i - 1].inclusive);
    }
    for (u32 i = first; i < end; ++i) out[i].total = out[end - 1].inclusive;
  }
  return out;
}

class Collectives : public TeamTest {
 protected:
  template <class Op, class Make> void check_against_serial(const Make& make, u32 max_threads = 1024) {
    using T = decltype(make(0));
    const T init = make(12345);
    for (const extent shape : group_shapes(max_threads)) {
      SCOPED_TRACE("groups of " + describe(shape));
      const u32 size = volume(shape);
      const std::vector<T> values = tabulate(groups * size, make);
      const buffer in(q, values);
      buffer<Combined<T>> of_subgroup(q, in.size()), of_group(q, in.size());
      q.launch<combine<T, Op>>({.groups = {groups}, .group_size = shape}, in, init, of_subgroup, of_group);
      EXPECT_TRUE(compare(q.read(of_subgroup), combine_serially(values, init, Op{}, size, limits().subgroup_size)));
      EXPECT_TRUE(compare(q.read(of_group), combine_serially(values, init, Op{}, size, size)));
    }
  }
};

WEFT_INSTANTIATE_TEST_SUITE(Collectives);

TEST_P(Collectives, SubgroupsAreConsecutiveRunsOfTheWidthThatTheHostSees) {
  const u32 width = limits().subgroup_size;
  check_each_thread([] { return std::array{subgroup::size(), subgroup::lane(), subgroup::id(), subgroup::count()}; },
                    [&](u32 id, Team team, u32 size) {
                      return std::array{width, id - team.first, id % size / width, (size + width - 1) / width};
                    });
}

TEST_P(Collectives, ShuffleReadsAnyLane) {
  check_each_thread(
      [] {
        const u32 live = team_of(flat_id(), group::size(), subgroup::size()).size;
        return subgroup::shuffle(scramble_wide(flat_id()), scramble(flat_id()) % live);
      },
      [](u32 id, Team team, u32) { return scramble_wide(team.first + scramble(id) % team.size); });
}

TEST_P(Collectives, ShuffleMovesValuesOfAnySize) {
  static constexpr auto make = [](u32 id) {
    return std::tuple{id % 3 == 0, std::array{u8(id), u8(id + 1), u8(id + 2)}, static_cast<float>(id), u16(~id)};
  };
  check_each_thread([] { return subgroup::shuffle(make(flat_id()), 0); },
                    [](u32, Team team, u32) { return make(team.first); });
}

TEST_P(Collectives, BallotHasABitForEachLiveLane) {
  check_each_thread([] { return std::array{subgroup::ballot(scramble(flat_id()) % 2 != 0), subgroup::ballot(true)}; },
                    [](u32, Team team, u32) {
                      std::array<u64, 2> votes = {};
                      for (u32 lane = 0; lane < team.size; ++lane) {
                        votes[0] |= u64{scramble(team.first + lane) % 2} << lane;
                        votes[1] |= u64{1} << lane;
                      }
                      return votes;
                    });
}

TEST_P(Collectives, SubgroupsMayTakeDifferentPaths) {
  const u32 width = limits().subgroup_size;
  check_each_thread(
      [] {
        u32 sum = 0;
        for (u32 turn = 0; turn < subgroup::id() % 3; ++turn) sum += subgroup::reduce(turn + 1, std::plus{});
        return sum;
      },
      [&](u32 id, Team team, u32 size) { return std::array{0U, 1U, 3U}[id % size / width % 3] * team.size; });
}

TEST_P(Collectives, LanesMeetAgainAfterDiverging) {
  static constexpr auto diverge = [](u32 id) {
    u32 value = id;
    while (value % 5 != 0) value = scramble(value);
    return value;
  };
  check_each_thread([] { return subgroup::reduce(diverge(flat_id()), std::bit_xor{}); },
                    [](u32, Team team, u32) {
                      u32 all = 0;
                      for (u32 lane = 0; lane < team.size; ++lane) all ^= diverge(team.first + lane);
                      return all;
                    });
}

TEST_P(Collectives, RepeatInALoopWithoutBarriersBetween) {
  check_each_thread(
      [] {
        u32 sum = 0;
        for (u32 turn = 1; turn <= 4 + group_id().x; ++turn)
          sum += group::reduce(turn, std::plus{}) + group::exclusive_scan(turn, 0, std::plus{});
        return sum;
      },
      [](u32 id, Team, u32 size) {
        const u32 turns = 4 + id / size;
        return turns * (turns + 1) / 2 * (size + id % size);
      });
}

TEST_P(Collectives, TakeAnOperatorWithState) {
  check_each_thread(
      [] { return group::reduce(5U, [modulus = 7 + group_id().x](u32 a, u32 b) { return (a + b) % modulus; }); },
      [](u32 id, Team, u32 size) { return 5 * size % (7 + id / size); });
}

TEST_P(Collectives, GiveEveryThreadTheSameRoundedSum) {
  for (const extent shape : group_shapes()) {
    buffer<float> out(q, volume(shape));
    q.launch({.groups = {1}, .group_size = shape}, [out = out.data()] {
      out[flat_id()] = group::reduce(1.F / static_cast<float>(flat_id() + 1), std::plus{});
    });
    double exact = 0;
    for (u32 i = 1; i <= out.size(); ++i) exact += 1.0 / i;
    const auto sums = q.read(out);
    EXPECT_NEAR(sums[0], exact, 1e-4) << describe(shape);
    EXPECT_TRUE(compare(sums, std::vector(sums.size(), sums[0]))) << describe(shape);
  }
}

TEST_P(Collectives, SumWords) { check_against_serial<std::plus<>>(scramble); }

TEST_P(Collectives, SumBytesWhichWrap) {
  check_against_serial<std::plus<>>([](u32 i) { return static_cast<u8>(scramble(i)); });
}

TEST_P(Collectives, SumDoubles) {
  // Whole numbers, so that the order of the additions does not matter.
  check_against_serial<std::plus<>>([](u32 i) { return static_cast<double>(scramble(i)); });
}

TEST_P(Collectives, NeedNoIdentity) {
  // All are negative, so a zero from a lane without a thread would win.
  using Larger = decltype([](i64 a, i64 b) { return std::max(a, b); });
  check_against_serial<Larger>([](u32 i) { return -1 - static_cast<i64>(scramble_wide(i) >> 1); });
}

TEST_P(Collectives, KeepTheOrderOfAnOperatorThatDoesNotCommute) {
  using Affine = std::pair<u32, u32>;
  using Compose = decltype([](Affine f, Affine g) { return Affine{f.first * g.first, f.second * g.first + g.second}; });
  check_against_serial<Compose>([](u32 i) { return Affine{scramble(i) | 1, scramble(~i)}; });
}

TEST_P(Collectives, CombineWideStructures) {
  using Matrix = std::array<u32, 9>;
  struct Multiply {
    Matrix operator()(const Matrix& a, const Matrix& b) const {
      Matrix product = {};
      for (int i = 0; i < 9; ++i)
        for (int k = 0; k < 3; ++k) product[i] += a[i / 3 * 3 + k] * b[k * 3 + i % 3];
      return product;
    }
  };
  // Odd on the diagonal and even below it, so that long products do not decay to zero.
  const auto make = [](u32 i) {
    const u32 x = scramble(i), y = scramble(~i);
    return Matrix{x | 1, y, x + y, 2 * y, y | 1, x, 4 * x, 2 * x, (x ^ y) | 1};
  };
  check_against_serial<Multiply>(make, 256);  // A GPU may lack the registers for more.
}

}  // namespace
}  // namespace weft_test
