// Stable sort by any comparison. Groups sort tiles, and then each pass merges sorted runs in pairs. An inconsistent
// comparison may lose items, which fails the sort, but every access stays within the arrays.
#pragma once

#include <weft/algorithms/merge_stage.hpp>

#include <stdexcept>

namespace weft::detail::algorithms {

/// Returns the tile configuration of the merge sort.
constexpr tile_config merge_config(tier kind, size_t key_bytes) { return merge_config(kind, key_bytes + 4, 9); }

/// Fails the launch if a merge lost an item. Call it after a kernel's last barrier, where failing costs the other
/// threads nothing.
inline void require_every_item(bool kept_all) {
  if (!kept_all)
    throw std::invalid_argument("weft::sort: the comparison is no strict weak order, as when it meets NaN");
}

template <class Key, class Less>
void find_splits(const Key* keys, size_t size, size_t width, uint32_t tile_items, Less less, std::span<size_t> splits) {
  const size_t tile = global_id().x;
  if (tile >= splits.size()) return;
  const auto runs = run_pair<size_t>::around(tile * tile_items, width, size);
  splits[tile] = runs.split(keys, keys, tile * tile_items - runs.a, less);
}

/// Sorts each tile of `from` into `to`. It may overwrite `from`.
template <tile_config S, class Arrays, class Less> void sort_tiles(Arrays from, Arrays to, size_t size, Less less) {
  declare_kernel<S>();
  const size_t first = size_t{group_id().x} * S.items();
  const auto count = static_cast<uint32_t>(min_of(size - first, S.items()));
  const Arrays tile = from + first;
  if constexpr (S.streams()) {
    require_every_item(sort_serially(tile, to + first, count, true, less));
  } else {
    merge_stage<S, typename Arrays::key, typename Arrays::value> stage(tile.keys, count);
    stage.sort(less, 0, S.items(), std::identity{});
    stage.write(to + first, [&](uint32_t i) { return tile.values[i]; });
    require_every_item(stage.kept_all());
  }
}

template <tile_config S, class Arrays, class Less>
void merge_tiles(Arrays from, Arrays to, size_t size, size_t width, const size_t* splits, Less less) {
  declare_kernel<S>();
  const size_t first = size_t{group_id().x} * S.items(), count = min_of(size - first, S.items());
  const auto runs = run_pair<size_t>::around(first, width, size);
  const tile_sources sources(runs, first - runs.a, count, splits[group_id().x],
                             first + count == runs.b_end ? runs.a_end : splits[group_id().x + 1]);
  require_every_item(merge_tile<S>(from, from, sources, to + first, less));
}

template <tile_config S, class Key, class Value, class Less>
void merge_sort_in(const dispatch_config& config, double_buffer<Key> keys, double_buffer<Value> values, size_t size,
                   const Less& less) {
  using arrays = keyed<Key*, Value*>;
  const size_t tiles = divide_up(size, S.items());
  buffer<size_t> splits(config.q, tiles);
  arrays from{keys.scratch, values.scratch}, to{keys.primary, values.primary};
  config.q.launch<sort_tiles<S, arrays, Less>>(grid_of<S>(tiles), to, from, size, less);
  for (size_t width = S.items(); width < size; width *= 2) {
    config.q.launch<find_splits<Key, Less>>(threads(tiles), from.keys, size, width, S.items(), less, splits);
    config.q.launch<merge_tiles<S, arrays, Less>>(grid_of<S>(tiles), from, to, size, width, splits, less);
    std::swap(from, to);
  }
  if (from.keys == keys.primary) return;
  config.q.copy_async(std::span(keys.scratch, size), std::span(keys.primary, size));
  if constexpr (has_values<Value>)
    config.q.copy_async(std::span(values.scratch, size), std::span(values.primary, size));
}

}  // namespace weft::detail::algorithms
