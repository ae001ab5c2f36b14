// Causal attention in one kernel, on any device's matrix units. As in FlashAttention, scores never reach memory:
// each subgroup keeps a running softmax for its queries while the keys and values stream past.
#include <weft/tiles.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <functional>
#include <random>
#include <vector>

using std::uint32_t, weft::half;
using Heads = weft::view<const half, 3>;  // head, token, feature

constexpr uint32_t features = 64, subgroups = 4, subgroup_queries = 16, group_queries = subgroups * subgroup_queries;
constexpr uint32_t block_keys = 32, pitch = features + 8;  // The padding spreads rows over the banks.

struct alignas(16) Block {
  half keys[block_keys * pitch], values[block_keys * pitch];
};

void attend(Heads queries, Heads keys, Heads values, weft::view<half, 3> out) {
  const uint32_t head = weft::group_id().y, tokens = queries.extent(1),
                 group_first = weft::group_id().x * group_queries;
  const uint32_t first = std::min(group_first + weft::subgroup::id() * subgroup_queries, tokens);

  auto& blocks = weft::shared<Block[2]>();
  weft::async_copy copies;
  const auto fetch = [&](uint32_t first_key) {
    Block& block = blocks[first_key / block_keys % 2];
    for (uint32_t i = 8 * weft::group::rank(); i < block_keys * features; i += 8 * weft::group::size()) {
      const uint32_t key = first_key + i / features, feature = i % features, place = i / features * pitch + feature;
      copies.start(block.keys + place, &keys(head, std::min(key, tokens - 1), feature), key < tokens);
      copies.start(block.values + place, &values(head, std::min(key, tokens - 1), feature), key < tokens);
    }
    copies.commit();
  };

  using Scores = weft::sum_tile<float, subgroup_queries, block_keys>;
  weft::left_tile<half, subgroup_queries, features> query;
  weft::sum_tile<float, subgroup_queries, features> result(0);
  Scores::row_values largest(-INFINITY), total(0);
  const auto larger = [](float a, float b) { return std::max(a, b); };
  const auto weight = [](float score, float top) {
    return weft::fast::exp2(std::max((score - top) * (1.442695f / 8), -100.f));
  };
  query.load(queries[head].slice(0, first, tokens - first));

  fetch(0);
  for (uint32_t first_key = 0; first_key < std::min(group_first + group_queries, tokens); first_key += block_keys) {
    copies.wait();
    weft::group::barrier();
    fetch(first_key + block_keys);
    const Block& block = blocks[first_key / block_keys % 2];

    Scores scores(0);
    weft::right_tile<half, features, block_keys> key;
    key.load_columns(block.keys, pitch);
    weft::multiply_add(scores, query, key);
    scores.apply_indexed([&](float score, uint32_t row, uint32_t column) {
      return first_key + column <= first + row ? score : -INFINITY;
    });

    // What is summed so far shrinks when a larger score turns up.
    Scores::row_values shrink = largest;
    largest.apply(larger, scores.reduce_rows(larger));
    shrink.apply(weight, largest);
    scores.apply(weight, largest);
    total.apply([](float old, float factor, float more) { return old * factor + more; }, shrink,
                scores.reduce_rows(std::plus{}));
    result.apply(std::multiplies{}, shrink);

    weft::right_tile<half, block_keys, features> value;
    value.load_rows(block.values, pitch);
    weft::multiply_add(result, weft::left_tile<half, subgroup_queries, block_keys>(scores), value);
  }
  copies.wait();
  result.apply(std::divides{}, total);
  result.store(out[head].slice(0, first, tokens - first));
}

/// One token's output, as the definition gives it.
std::vector<double> expected(Heads queries, Heads keys, Heads values, std::size_t head, std::size_t token) {
  std::vector<double> result(features);
  double total = 0;
  for (std::size_t other = 0; other <= token; ++other) {
    double score = 0;
    for (uint32_t i = 0; i < features; ++i) score += double{queries(head, token, i)} * keys(head, other, i);
    const double weight = std::exp(score / std::sqrt(features));
    total += weight;
    for (uint32_t i = 0; i < features; ++i) result[i] += weight * values(head, other, i);
  }
  for (double& each : result) each /= total;
  return result;
}

int main() {
  constexpr std::size_t heads = 2, tokens = 75;
  std::mt19937 generator;
  std::vector<half> inputs(3 * heads * tokens * features);
  for (half& each : inputs) each = std::normal_distribution<float>()(generator);
  const auto third = [](const auto& all, std::size_t which) {
    return Heads(all, 3 * heads, tokens, features).slice(0, which * heads, heads);
  };

  weft::queue q;
  const weft::buffer in(q, inputs);
  weft::buffer<half> out(q, heads * tokens * features);
  q.launch<attend>(
      {{(tokens + group_queries - 1) / group_queries, heads}, subgroups * q.device().limits().subgroup_size},
      third(in, 0), third(in, 1), third(in, 2), weft::view(out, heads, tokens, features));
  const std::vector<half> found = q.read(out);

  for (std::size_t row = 0; row < heads * tokens; ++row) {
    const std::vector<double> wanted =
        expected(third(inputs, 0), third(inputs, 1), third(inputs, 2), row / tokens, row % tokens);
    for (uint32_t i = 0; i < features; ++i) {
      if (std::abs(found[row * features + i] - wanted[i]) <= 0.004) continue;
      std::fprintf(stderr, "attention: feature %u of row %zu is %g, and should be %g\n", i, row,
                   float{found[row * features + i]}, wanted[i]);
      return 1;
    }
  }
  std::printf("%s attended to %zu tokens in %zu heads\n", q.device().name().c_str(), tokens, heads);
}
