// Divides a CSR matrix into equal pieces of work, after Merrill and Garland. The work is a sequence of items: each
// row's entries, followed by one item for the row's end.
#pragma once

#include <weft/algorithms/partition_point.hpp>

namespace weft::detail::algorithms::sparse {

/// The most rows, columns or entries that a matrix can have, so that the number of any item has 32 bits.
inline constexpr size_t max_size = (size_t{1} << 31) - (1 << 16);

/// The items in one step of the path. A tile is a whole number of steps. It is a little under a power of two, which
/// leaves a GPU's group room to start its loads at a cache line.
inline constexpr uint32_t step_items = 248;

/// How many rows have ended, and how many entries have passed, at some point of the sequence.
struct alignas(8) path_point {
  uint32_t row, entry;
};

/// A CSR matrix's arrays as the kernels take them.
struct pattern_view {
  uint32_t offset(uint32_t row) const { return offsets[row] - base; }
  path_point point(uint32_t step) const { return path[min_of(step, steps)]; }

  const uint32_t *offsets, *columns;
  uint32_t rows, column_count;
  uint32_t base = 0;  ///< What the offsets and columns count from.
  const path_point* path = nullptr;
  uint32_t steps = 0;
};

/// Returns the start of each step, and the end of the last. Steps past the matrix's real entries are empty.
template <class = void> buffer<path_point> find_path(const queue& q, const pattern_view& a, size_t max_entries) {
  buffer<path_point> path(q, divide_up(a.rows + max_entries, step_items) + 1);
  q.for_each(path.size(), [a, points = path.data()](size_t step) {
    const uint32_t item = min_of(static_cast<uint32_t>(step) * step_items, a.rows + a.offset(a.rows));
    const uint32_t row = partition_point(a.rows, [&](uint32_t each) { return a.offset(each + 1) + each < item; });
    points[step] = {row, item - row};
  });
  return path;
}

inline pattern_view with_path(pattern_view a, const buffer<path_point>& path) {
  a.path = path.data();
  a.steps = path.empty() ? 0 : static_cast<uint32_t>(path.size() - 1);
  return a;
}

struct index_range {
  uint32_t first, end;
};

/// A tile writes the rows that end in it, and leaves the sum of its remaining entries as its carry. Returns the tiles
/// whose carries belong to the first row that ends in this one.
inline index_range carries_into(const pattern_view& a, uint32_t tile, uint32_t tile_steps) {
  const path_point from = a.point(tile * tile_steps);
  if (a.point((tile + 1) * tile_steps).row == from.row) return {tile, tile};
  return {(a.offset(from.row) + from.row) / (tile_steps * step_items), tile};
}

}  // namespace weft::detail::algorithms::sparse
