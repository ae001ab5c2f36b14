// Shuffles, votes and matches of subgroups and of groups, for groups of awkward shapes.
#include "teams.hpp"

#include <array>
#include <bit>
#include <cmath>

namespace weft_test {
namespace {

using Exchanges = TeamTest;
WEFT_INSTANTIATE_TEST_SUITE(Exchanges);

/// Seven bytes of data, with padding.
using Value = std::pair<u8, std::pair<u32, u16>>;

constexpr Value value_of(u32 id) { return {u8(id), {scramble(id), u16(~id)}}; }

/// The first few are small, and the last is past any team's end.
constexpr u32 distance_of(u32 id) { return id % 11 == 10 ? 0xfffffff0 : scramble(id) % 40; }

std::array<Value, 4> shuffled(u32 id, Team team, u32 distance, u32 bits) {
  const u32 own = id - team.first;
  return {value_of(distance <= own ? id - distance : id), value_of(distance < team.size - own ? id + distance : id),
          value_of((own ^ bits) < team.size ? team.first + (own ^ bits) : id), value_of(team.first + team.size / 2)};
}

Team whole_group(u32 id, u32 size) { return {id - id % size, size}; }

TEST_P(Exchanges, SubgroupShufflesKeepTheirOwnValueAtTheEdges) {
  check_each_thread(
      [] {
        const Value mine = value_of(flat_id());
        const u32 distance = distance_of(flat_id()), live = team_of(flat_id(), group::size(), subgroup::size()).size;
        return std::array{subgroup::shuffle_up(mine, distance), subgroup::shuffle_down(mine, distance),
                          subgroup::shuffle_xor(mine, distance), subgroup::broadcast(mine, live / 2)};
      },
      [](u32 id, Team team, u32) { return shuffled(id, team, distance_of(id), distance_of(id)); });
}

TEST_P(Exchanges, SubgroupShufflesByConstants) {
  check_each_thread(
      [] {
        const u32 id = flat_id();
        return std::array{subgroup::shuffle_up(id, 2), subgroup::shuffle_down(id, 2), subgroup::shuffle_xor(id, 5),
                          subgroup::shuffle_down(id, 70)};
      },
      [](u32 id, Team team, u32) {
        const u32 lane = id - team.first;
        return std::array{lane >= 2 ? id - 2 : id, lane + 2 < team.size ? id + 2 : id,
                          (lane ^ 5) < team.size ? team.first + (lane ^ 5) : id, id};
      });
}

TEST_P(Exchanges, GroupShufflesKeepTheirOwnValueAtTheEdges) {
  check_each_thread(
      [] {
        const Value mine = value_of(flat_id());
        const u32 distance = distance_of(flat_id());
        return std::pair{std::array{group::shuffle_up(mine, distance), group::shuffle_down(mine, distance),
                                    group::shuffle_xor(mine, distance), group::broadcast(mine, group::size() / 2)},
                         group::shuffle(flat_id(), scramble(flat_id()))};
      },
      [](u32 id, Team, u32 size) {
        return std::pair{shuffled(id, whole_group(id, size), distance_of(id), distance_of(id)),
                         id - id % size + scramble(id) % size};
      });
}

constexpr bool flag_of(u32 id, u32 size) { return std::array{false, true, scramble(id) % 9 == 0}[id / size]; }

u32 votes_in(Team team, u32 size) {
  u32 votes = 0;
  for (u32 i = 0; i < team.size; ++i) votes += flag_of(team.first + i, size) ? 1 : 0;
  return votes;
}

TEST_P(Exchanges, Votes) {
  check_each_thread(
      [] {
        const bool flag = flag_of(flat_id(), group::size());
        return std::tuple{subgroup::any(flag), subgroup::all(flag), group::any(flag), group::all(flag),
                          group::barrier_count(flag)};
      },
      [](u32 id, Team team, u32 size) {
        const u32 near = votes_in(team, size), all = votes_in(whole_group(id, size), size);
        return std::tuple{near != 0, near == team.size, all != 0, all == size, all};
      });
}

TEST_P(Exchanges, AVoteIsABarrierThatEndsALoopForAll) {
  check_each_thread(
      [] {
        auto& cells = shared<u32[1024]>();
        const u32 rank = group::rank();
        cells[rank] = rank == 0 ? 4 : 0;
        u32 turns = 0;
        while (group::any(cells[rank] != 0)) {
          const u32 before = cells[(rank + group::size() - 1) % group::size()];
          group::barrier();
          cells[rank] = before == 0 ? 0 : before - 1;
          ++turns;
        }
        return turns;
      },
      [](u32, Team, u32) { return 4U; });
}

TEST_P(Exchanges, SubgroupMatch) {
  static constexpr auto key_of = [](u32 id) { return scramble(id) % 5 * 0x104; };
  check_each_thread(
      [] {
        const u32 key = key_of(flat_id());
        return std::array{subgroup::match(u64{key} << 32), subgroup::match_bits<4>(key),
                          subgroup::match(key == 0 ? NAN : 1.F)};
      },
      [](u32 id, Team team, u32) {
        std::array<u64, 3> masks = {};
        for (u32 lane = 0; lane < team.size; ++lane) {
          const u32 mine = key_of(id), other = key_of(team.first + lane);
          masks[0] |= u64{mine == other} << lane;
          masks[1] |= u64{mine % 16 == other % 16} << lane;
          masks[2] |= u64{team.first + lane == id || (mine != 0 && other != 0)} << lane;
        }
        return masks;
      });
}

TEST_P(Exchanges, GroupBallotAndMatch) {
  check_each_thread(
      [] {
        const group::mask odd = group::ballot(scramble(flat_id()) % 2 != 0),
                          alike = group::match(u16(scramble(flat_id()) % 3));
        return std::tuple{odd[group::size() - 1 - group::rank()], odd.count(), alike.count(group::rank()), alike[0]};
      },
      [](u32 id, Team, u32 size) {
        const u32 first = id - id % size;
        u32 odd = 0, earlier = 0;
        for (u32 other = first; other < first + size; ++other) {
          odd += scramble(other) % 2;
          earlier += other < id && scramble(other) % 3 == scramble(id) % 3 ? 1 : 0;
        }
        return std::tuple{scramble(first + size - 1 - id % size) % 2 != 0, odd, earlier,
                          scramble(first) % 3 == scramble(id) % 3};
      },
      256);
}

TEST_P(Exchanges, ASubgroupBarrierOrdersSharedMemory) {
  check_each_thread(
      [] {
        const Team team = team_of(flat_id(), group::size(), subgroup::size());
        u32* const cells = shared<u32[1024]>() + (group::rank() - subgroup::lane());
        u32 value = flat_id();
        for (u32 turn = 0; turn <= subgroup::id() % 3; ++turn) {
          cells[subgroup::lane()] = value;
          subgroup::barrier();
          value = cells[(subgroup::lane() + 1) % team.size];
          subgroup::barrier();
        }
        return value;
      },
      [width = limits().subgroup_size](u32 id, Team team, u32 size) {
        return team.first + (id - team.first + id % size / width % 3 + 1) % team.size;
      });
}

}  // namespace
}  // namespace weft_test
