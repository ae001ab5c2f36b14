// Radix sort of a few long segments on a GPU. Each has its own plans and its own look-back, and one launch runs a pass
// of all of them.
#pragma once

#include <weft/algorithms/radix_sweep.hpp>
#include <weft/algorithms/segment_tiles.hpp>

namespace weft::detail::algorithms {

/// Whether the segments are long enough to repay their plans. The counts of a look-back have 30 bits.
inline bool prefers_sweeps(const dispatch_config& config, size_t items, size_t segments) {
  return items / segments > config.min_huge_items / 256 && segments < 1 << 15 && items < 1 << 30;
}

/// Which segment a tile belongs to. A tile that starts at or after the segment's end is spare.
struct alignas(16) swept_tile {
  uint32_t segment, start, size, tile;
};

/// Checks the offsets, and gives each segment the tiles from `start / tile_items + segment`.
template <class Offsets>
void assign_tiles(segment_offsets<Offsets> all, size_t items, uint32_t tile_items, std::span<swept_tile> tiles,
                  uint32_t* is_bad) {
  const size_t i = global_id().x;
  if (i >= tiles.size()) return;
  const auto first_tile = [&](size_t segment) { return all.start(segment) / tile_items + segment; };
  const size_t segment = partition_point(all.count - 1, [&](size_t each) { return first_tile(each + 1) <= i; });
  const size_t start = all.start(segment), size = i < first_tile(segment) ? 0 : all.end(segment) - start;
  tiles[i] = {static_cast<uint32_t>(segment), static_cast<uint32_t>(start), static_cast<uint32_t>(size),
              static_cast<uint32_t>(i - first_tile(segment))};
  check_segment(all, i, items, *is_bad);
}

/// Counts the digits of every pass in `share` neighbouring tiles. Each segment has its own `totals`, of two words each.
template <tile_config S, class Order>
void count_segment_digits(const typename Order::bits* keys, Order order, std::span<const swept_tile> tiles,
                          uint32_t share, const uint32_t* is_bad, uint32_t* totals) {
  declare_kernel<S>();
  if (*is_bad != 0) return;
  constexpr uint32_t bins = Order::passes * digit_values;
  auto& counts = shared<uint32_t[bins]>();
  const uint32_t me = local_id().x, end = min_of<size_t>((group_id().x + 1) * share, tiles.size());
  for (uint32_t t = group_id().x * share; t < end;) {
    const uint32_t segment = tiles[t].segment;
    for (uint32_t bin = me; bin < bins; bin += S.threads) counts[bin] = 0;
    group::barrier();
    for (; t < end && tiles[t].segment == segment; ++t) {
      const swept_tile tile = tiles[t];
      if (size_t{tile.tile} * S.items() >= tile.size) continue;
      const uint32_t first = tile.tile * S.items(), count = min_of(tile.size - first, S.items());
      const ranked_keys<S, Order> mine(keys + tile.start + first, count, 0);
#pragma unroll
      for (uint32_t r = 0; r < S.rows; ++r)
        if (mine.offset(r) < count) order(mine.key(r), [&](uint32_t bin) { atomic_add<scope::group>(counts[bin], 1); });
    }
    group::barrier();
    for (uint32_t bin = me; bin < bins; bin += S.threads)
      if (counts[bin] != 0) atomic_add(totals[2 * (segment * bins + bin)], counts[bin]);
  }
}

template <tile_config S, class Order, class Offsets>
void plan_segments(Order order, const size_t* totals, segment_offsets<Offsets> all, pass_plan* plans) {
  const size_t segment = group_id().y, first = segment * Order::passes;
  plan_passes<S>(order, totals + first * digit_values, all.end(segment) - all.start(segment), plans + first);
}

/// `launch` has the plan of the first segment, and the states of the first tile.
template <tile_config S, class Order, class Value>
void sweep_segment_tiles(radix_job<Order, Value> job, sweep launch, const swept_tile* tiles, const uint32_t* is_bad) {
  declare_kernel<S>();
  const swept_tile mine = tiles[launch.order.tile()];
  if (*is_bad != 0 || size_t{mine.tile} * S.items() >= mine.size) return;
  job.keys = {job.keys.primary + mine.start, job.keys.scratch + mine.start};
  if constexpr (has_values<Value>) job.values = {job.values.primary + mine.start, job.values.scratch + mine.start};
  job.size = mine.size;
  launch.plan += mine.segment * Order::passes;
  launch.states += (launch.order.tile() - mine.tile) * digit_values;
  sweep_tile<S>(job, launch, [&] { return mine.tile; });
}

template <tile_config S, class Order, class Value, class Offsets>
void sweep_segments(const dispatch_config& config, const radix_job<Order, Value>& job,
                    const segment_offsets<Offsets>& all) {
  constexpr tile_config planning{.tier = S.tier, .threads = digit_values};
  const queue& q = config.q;
  const size_t total_words = 2 * all.count * Order::passes * digit_values;
  buffer<swept_tile> tiles(q, job.size / S.items() + all.count);
  buffer<pass_plan> plans(q, all.count * Order::passes);
  buffer<uint32_t> zeroed(q, total_words + tiles.size() * digit_values + 1);
  uint32_t *const totals = zeroed.data(), *const states = totals + total_words,
                  *const is_bad = totals + zeroed.size() - 1;
  const auto share = static_cast<uint32_t>(divide_up(tiles.size(), 16 * config.limits().compute_units));
  q.fill(zeroed, 0);
  q.launch<assign_tiles<Offsets>>(threads(tiles.size()), all, job.size, S.items(), tiles, is_bad);
  q.launch<count_segment_digits<S, Order>>(grid_of<S>(divide_up(tiles.size(), share)), job.keys.primary, job.order,
                                           tiles, share, is_bad, totals);
  q.launch<plan_segments<planning, Order, Offsets>>(
      {.groups = {Order::passes, all.count}, .group_size = {planning.threads}}, job.order,
      reinterpret_cast<const size_t*>(totals), all, plans);
  for (uint32_t pass = 0; pass < Order::passes; ++pass)
    q.launch<sweep_segment_tiles<S, Order, Value>>(
        grid_of<S>(tiles.size(), sweep_shared_bytes<S, Order, Value>()), job,
        sweep{0, 0, plans.data() + pass, states, {config.max_polls, config.reverse_tile_order}}, tiles, is_bad);
}

}  // namespace weft::detail::algorithms
