// The kernels of the segmented sort. A group sorts as many whole segments as fit in its tile. A longer segment is cut
// into tiles, which later passes merge.
#pragma once

#include <weft/algorithms/merge_stage.hpp>
#include <weft/algorithms/segment_offsets.hpp>

#include <stdexcept>

namespace weft::detail::algorithms {

/// Where a group's items start, and the segment that contains that position.
struct segment_cut {
  size_t position, segment;
};

/// A tile of a segment that is longer than one tile.
struct long_tile {
  /// The merge passes that the segment takes. With an odd number left, its items are in the scratch arrays.
  template <tile_config S> uint32_t passes() const { return std::bit_width((size - 1) / S.items()); }

  size_t start, size, offset;
};

struct segment_status {
  uint32_t has_bad_offsets, long_tiles;
};

template <class Arrays> struct segmented_job {
  Arrays side(bool is_scratch) const { return is_scratch ? scratch : primary; }

  Arrays primary, scratch;
  segment_status* status;
  long_tile* long_tiles;
};

template <class Offsets>
void check_segment(const segment_offsets<Offsets>& all, size_t segment, size_t items, uint32_t& is_bad) {
  if (segment >= all.count || all.lies_within(segment, items)) return;
  atomic_store(is_bad, 1);
  throw std::out_of_range("weft::segmented_sort: the offsets must not fall, and must lie within the keys");
}

inline void require_every_segment(bool kept_all) {
  if (!kept_all) throw std::invalid_argument("weft::segmented_sort: the comparison is no strict weak order");
}

/// Checks the offsets, and finds the first start of a segment or of a long segment's tile at or after each multiple of
/// `window`.
template <class Offsets>
void cut_segments(segment_offsets<Offsets> all, size_t items, uint32_t window, uint32_t tile_items,
                  std::span<segment_cut> cuts, segment_status* status) {
  const size_t i = global_id().x;
  if (i < cuts.size()) {
    const size_t wanted = std::max(i * window, all.start(0)), segment = all.around(wanted), start = all.start(segment);
    const size_t position = min_of(start + divide_up(wanted - start, tile_items) * tile_items, all.end(segment));
    cuts[i] = {position, position < all.end(segment) ? segment : all.around(position)};
  }
  check_segment(all, i, items, status->has_bad_offsets);
}

/// Sorts the `count` items at `from.position` as a group. They lie in the segments up to `last`.
template <tile_config S, class Arrays, class Offsets, class Less>
bool sort_segments_together(const Arrays& in, const Arrays& out, const segment_offsets<Offsets>& all, segment_cut from,
                            size_t last, uint32_t count, const Less& less) {
  using stage_type = merge_stage<S, typename Arrays::key, typename Arrays::value>;
  struct extent {
    uint32_t start, end;
  };
  // For each thread, which of its positions start a segment, and the segment that contains the first of them.
  auto& heads = shared<uint32_t[S.threads]>();
  auto& extents = shared<extent[S.threads]>();
  auto& longest = shared<uint32_t>();
  const auto in_tile = [&](size_t index) {
    return static_cast<uint32_t>(min_of(index - min_of(index, from.position), count));
  };
  const uint32_t me = local_id().x;
  const size_t mine = all.around(from.position + stage_type::first(), from.segment, last);
  heads[me] = 0;
  if (me == 0) longest = 2;
  const extent own{in_tile(all.start(mine)), in_tile(all.end(mine))};
  extents[me] = own;
  stage_type stage(in.keys, count);
  for (size_t segment = from.segment + 1 + me; segment <= last; segment += S.threads)
    if (const uint32_t head = in_tile(all.start(segment)); head < count)
      atomic_or<scope::group>(heads[head / S.rows], 1U << head % S.rows);
  atomic_max<scope::group>(longest, own.end - own.start);
  group::barrier();

  stage.sort(less, heads[me], longest, [&](run_pair<uint32_t> runs) {
    if (runs.b == runs.b_end) return runs;
    const extent shared_segment = extents[runs.b / S.rows];
    runs.a = std::max(runs.a, shared_segment.start);
    runs.b_end = runs.a == runs.b ? runs.b : min_of(runs.b_end, shared_segment.end);
    return runs;
  });
  stage.template write<true>(out, [&](uint32_t i) { return in.values[i]; });
  group::barrier();
  return stage.kept_all();
}

template <tile_config S, class Arrays, class Offsets, class Less>
void sort_segment_tiles(segmented_job<Arrays> job, segment_offsets<Offsets> all, const segment_cut* cuts, Less less) {
  declare_kernel<S>();
  if (job.status->has_bad_offsets != 0) return;
  const segment_cut end = cuts[group_id().x + 1];
  segment_cut from = cuts[group_id().x];
  bool kept_all = true;
  for (size_t spare = from.position; from.position < end.position;) {
    const size_t start = all.start(from.segment);
    const long_tile tile{start, all.end(from.segment) - start, from.position - start};
    const bool is_long = tile.size > S.items();
    size_t stop = from.position + S.items(), last = from.segment;
    if (is_long || S.streams()) {
      stop = min_of(stop, start + tile.size);
    } else {
      last = stop < end.position ? all.around(stop, last, end.segment) : end.segment;
      stop = stop < end.position ? all.start(last) : end.position;
    }
    if (is_long && local_id().x == 0) job.long_tiles[atomic_add(job.status->long_tiles, 1)] = tile;

    const bool to_scratch = is_long && tile.passes<S>() % 2 != 0;
    const auto count = static_cast<uint32_t>(stop - from.position);
    if constexpr (S.streams()) {
      // Short segments all use the same scratch items, which stay in the cache.
      kept_all &= sort_serially(job.primary + from.position, job.scratch + (is_long ? from.position : spare), count,
                                to_scratch, less);
      if (is_long) spare = stop;
    } else {
      kept_all &= sort_segments_together<S>(job.primary + from.position, job.side(to_scratch) + from.position, all,
                                            from, last, count, less);
    }
    from = {stop, last + gallop(end.segment - last, [&](size_t i) { return all.end(last + i) <= stop; })};
  }
  require_every_segment(kept_all);
}

/// The tiles that one group can merge in a pass. Its threads find both ends of all of them at once.
template <tile_config S> inline constexpr uint32_t max_merged_tiles = S.streams() ? 16 : S.threads / 2;

template <tile_config S, class Arrays, class Less>
void merge_long_tiles(segmented_job<Arrays> job, uint32_t pass, Less less) {
  declare_kernel<S>();
  const uint32_t total = job.status->long_tiles, share = (total + group_count().x - 1) / group_count().x;
  const uint32_t first = min_of(group_id().x * share, total), tiles = min_of(total - first, share);
  const size_t width = size_t{S.items()} << pass;
  const auto items_in = [](const long_tile& tile) { return min_of(tile.size - tile.offset, S.items()); };
  const auto side_of = [&](const long_tile& tile, uint32_t done) {
    return job.side((tile.passes<S>() - done) % 2 != 0) + tile.start;
  };

  auto& splits = shared<size_t[2 * max_merged_tiles<S>]>();
  for (uint32_t i = local_id().x; i < 2 * tiles; i += S.threads) {
    const long_tile tile = job.long_tiles[first + i / 2];
    if (pass >= tile.passes<S>()) continue;
    const auto runs = run_pair<size_t>::around(tile.offset, width, tile.size);
    const auto* const keys = side_of(tile, pass).keys;
    splits[i] = runs.split(keys, keys, tile.offset - runs.a + i % 2 * items_in(tile), less);
  }
  bool kept_all = true;
  for (uint32_t i = 0; i < tiles; ++i) {
    const long_tile tile = job.long_tiles[first + i];
    if (pass >= tile.passes<S>()) continue;
    if constexpr (!S.streams()) group::barrier();
    const auto runs = run_pair<size_t>::around(tile.offset, width, tile.size);
    const Arrays from = side_of(tile, pass);
    kept_all &=
        merge_tile<S>(from, from, {runs, tile.offset - runs.a, items_in(tile), splits[2 * i], splits[2 * i + 1]},
                      side_of(tile, pass + 1) + tile.offset, less);
  }
  require_every_segment(kept_all);
}

template <tile_config S, class Key, class Value, class Offsets, class Less>
void sort_segments_in(const dispatch_config& config, keyed<Key*, Value*> items, size_t size,
                      const segment_offsets<Offsets>& all, const Less& less) {
  using arrays = keyed<Key*, Value*>;
  const queue& q = config.q;
  // A window is a little shorter than a tile, so that the segments which start in it usually fit in one.
  constexpr uint32_t window = S.items() - S.items() / 8;
  const size_t windows = divide_up(size, window), max_long_tiles = 2 * (size / S.items());
  const size_t scratch_size = S.streams() || size > S.items() ? size : 0;
  buffer<Key> scratch_keys(q, scratch_size);
  buffer<Value> scratch_values(q, has_values<Value> ? scratch_size : 0);
  buffer<segment_cut> cuts(q, windows + 1);
  buffer<long_tile> long_tiles(q, max_long_tiles + 1);
  buffer<segment_status> status(q, 1);
  q.fill(status, {});
  const segmented_job<arrays> job{
      items, {scratch_keys.data(), scratch_values.data()}, status.data(), long_tiles.data()};
  q.launch<cut_segments<Offsets>>(threads(std::max(cuts.size(), all.count)), all, size, window, S.items(), cuts,
                                  status);
  q.launch<sort_segment_tiles<S, arrays, Offsets, Less>>(grid_of<S>(windows), job, all, cuts, less);
  const size_t groups = std::max(min_of(max_long_tiles, 16 * config.limits().compute_units),
                                 divide_up(max_long_tiles + 1, max_merged_tiles<S>));
  for (uint32_t pass = 0; size_t{S.items()} << pass < size; ++pass)
    q.launch<merge_long_tiles<S, arrays, Less>>(grid_of<S>(groups), job, pass, less);
}

}  // namespace weft::detail::algorithms
