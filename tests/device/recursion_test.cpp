// Recursion, which every target runs as a loop over an explicit stack.
// libstdc++ 12 builds std::stable_sort on a function that it deprecates.
#pragma clang diagnostic ignored "-Wdeprecated-declarations"

#include "fixture.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(Recursion);

/// Depth and branching differ between neighbouring threads, and a local's address crosses calls.
u32 walk(u32 seed, int depth, u32& visited) {
  ++visited;
  if (depth == 0 || seed % 7 == 0) return seed;
  u32 below = 0;
  const u32 left = walk(scramble(seed), depth - 1, below);
  visited += below;
  return seed % 3 != 0 ? left * 31 + walk(scramble(seed + 1), depth - 1, visited) : left + below;
}

u64 parse_term(u32& seed, int depth);
u64 parse_sum(u32& seed, int depth) {
  u64 sum = 0;
  for (u32 terms = 1 + (seed = scramble(seed)) % 3; terms > 0; --terms) sum = sum * 5 + parse_term(seed, depth);
  return sum;
}
u64 parse_term(u32& seed, int depth) {
  const u8 kind = static_cast<u8>(seed = scramble(seed));
  const bool is_negated = kind > 200;
  if (depth == 0 || kind % 3 == 0) return kind;
  const u64 inner = kind % 3 == 1 ? parse_sum(seed, depth - 1) : parse_term(seed, depth - 1) << 7;
  return is_negated ? kind - inner : inner;
}

u32 gcd(u32 a, u32 b) { return b == 0 ? a : gcd(b, a % b); }

TEST_P(Recursion, DirectMutualAndTail) {
  EXPECT_TRUE(matches_host([](u32 i) {
    u32 visited = 0, seed = i;
    const u32 walked = walk(scramble(i), 8, visited);
    return std::array<u64, 4>{walked, visited, parse_sum(seed, 6), gcd(scramble(i), i * 360)};
  }));
}

struct alignas(64) Large {
  std::array<u32, 9> words;
};

Large mix(Large value, u32 depth) {
  if (depth == 0) return value;
  value.words[depth % 9] += depth + static_cast<u32>(reinterpret_cast<std::uintptr_t>(&value) % 64);
  Large result = mix(value, depth - 1);
  result.words[value.words[0] % 9] ^= value.words[depth * 7 % 9];
  return result;
}

u32 descend(u32 seed, u32 depth) { return depth == 0 ? seed : scramble(descend(scramble(seed), depth - 1)) ^ seed; }

TEST_P(Recursion, GoesOnBeyondPrivateMemory) {
  EXPECT_TRUE(matches_host([](u32 i) { return std::pair{descend(i, i * 97), mix({{i, 1, 2}}, i * 3).words}; }, 100));
}

TEST_P(Recursion, SortsWithTheStandardLibrary) {
  EXPECT_TRUE(matches_host([](u32 i) {
    std::array<u32, 70> sorted{};
    for (u32 k = 0; k < sorted.size(); ++k) sorted[k] = scramble(i * 70 + k) % 1000;
    std::array stable = sorted, selected = sorted;
    std::sort(sorted.begin(), sorted.begin() + i % 71);
    std::stable_sort(stable.begin(), stable.end(), [](u32 a, u32 b) { return a / 64 < b / 64; });
    std::nth_element(selected.begin(), selected.begin() + 12, selected.end());
    return std::array{sorted, stable, selected};
  }));
}

struct Node {
  i32 left, right;
  float weight;
};

float heaviest_path(const Node* nodes, const Node* node) {
  const float left = node->left < 0 ? 0 : heaviest_path(nodes, nodes + node->left);
  const float right = node->right < 0 ? 0 : heaviest_path(nodes, nodes + node->right);
  return std::max(left, right) + node->weight;
}

TEST_P(Recursion, WalksATreeInABuffer) {
  constexpr i32 count = 500;
  const std::vector<Node> nodes = tabulate(count, [](u32 i) {
    const auto child = [&](u32 side) { return 2 * i + side < count ? static_cast<i32>(2 * i + side) : -1; };
    return Node{child(1), child(2), static_cast<float>(scramble(i) % 100)};
  });
  buffer tree(q, nodes);
  EXPECT_TRUE(compare(tabulate_on_device(count, [tree = tree.data()](u32 i) { return heaviest_path(tree, tree + i); }),
                      tabulate(count, [&](u32 i) { return heaviest_path(nodes.data(), &nodes[i]); })));
}

void sum_halves(u32* values, u32 width) {
  if (width < group_size().x) sum_halves(values, 2 * width);
  if (local_id().x < width / 2) values[local_id().x] += values[local_id().x + width / 2];
  group::barrier();
}

void sum_by_recursion(u32* totals) {
  auto& values = shared<u32[64]>();
  values[local_id().x] = scramble(static_cast<u32>(global_id().x));
  group::barrier();
  sum_halves(values, 2);
  if (local_id().x == 0) totals[group_id().x] = values[0];
}

TEST_P(Recursion, MayHoldBarriers) {
  buffer<u32> totals(q, 3);
  q.launch<sum_by_recursion>(threads(3 * 64, 64), totals);
  EXPECT_TRUE(compare(q.read(totals), tabulate(3, [](u32 group) {
                        const std::vector<u32> values = tabulate(64, [&](u32 i) { return scramble(group * 64 + i); });
                        return std::accumulate(values.begin(), values.end(), 0U);
                      })));
}

/// Each thread recurses to a depth of its own on the way to each collective, and so may `meet` itself.
u32 meet(u32* values, u32 rounds, bool is_leaf) {
  const u32 rank = local_id().x;
  if (is_leaf) return rounds == 0 ? rank : meet(values, rounds - 1, true) * 3 + 1;
  if (rounds == 0) return 0;
  u32 mine = meet(values, (rank + rounds) % 5, true);
  if (subgroup::id() % 2 == 1) mine += subgroup::reduce(0U, std::plus{});
  values[rank] = mine + meet(values, rank % 3, true);
  group::barrier();
  const u32 other = values[63 - rank] + meet(values, rank % 4, true);
  group::barrier();
  return other + 7 * meet(values, rounds - 1, false);
}

TEST_P(Recursion, ThreadsMeetAfterDifferentNumbersOfCalls) {
  buffer<u32> out(q, 64);
  q.launch(threads(64, 64),
           [out = out.data(), rounds = 3U] { out[local_id().x] = meet(shared<u32[64]>(), rounds, false); });
  const auto leaf = [](u32 rank, u32 depth) {
    for (; depth != 0; --depth) rank = rank * 3 + 1;
    return rank;
  };
  EXPECT_TRUE(compare(q.read(out), tabulate(64, [&](u32 rank) {
                        const u32 other = 63 - rank;
                        u32 total = 0;
                        for (u32 rounds = 1; rounds <= 3; ++rounds)
                          total = total * 7 + leaf(other, (other + rounds) % 5) + leaf(other, other % 3) +
                                  leaf(rank, rank % 4);
                        return total;
                      })));
}

u32 count_on(u32 from, u32 end) { return from == end ? from : count_on(from + 2, end); }

TEST_P(Recursion, OverflowIsAFailure) {
  const auto run = [&](u32 depth, u32 end) {
    return tabulate_on_device(2, [=](u32 i) { return descend(i, depth) + count_on(0, end); });
  };
  EXPECT_TRUE(throws(errc::kernel_failed, {"the stack overflowed"}, [&] { run(UINT32_MAX, 0); }));
  EXPECT_TRUE(throws(errc::kernel_failed, {"the stack overflowed"}, [&] { run(0, 1); }));
  EXPECT_EQ(run(1000, 10)[1], descend(1, 1000) + 10);
}

}  // namespace
}  // namespace weft_test
