// Matrix transposition through a shared tile, so that both reads and writes run along rows.
#pragma once

#include "dialect.hpp"

namespace bench {

constexpr u32 transpose_tile = 32, transpose_rows = 8;

/// `width` and `height` are those of `in`, and multiples of the tile.
BENCH_KERNEL(transpose_tile, transpose_rows)
void transpose(float* __restrict__ out, const float* __restrict__ in, u32 width, u32 height) {
  fixed_group_size<transpose_tile, transpose_rows>();
  BENCH_SHARED(float[transpose_tile][transpose_tile + 1], tile);  // The padding spreads a column over all banks.
  const u32 x = local_id().x, y = local_id().y;
  const u32 left = group_id().x * transpose_tile, top = group_id().y * transpose_tile;
  for (u32 row = 0; row < transpose_tile; row += transpose_rows)
    tile[y + row][x] = in[(top + y + row) * width + left + x];
  barrier();
  for (u32 row = 0; row < transpose_tile; row += transpose_rows)
    out[(left + y + row) * height + top + x] = tile[x][y + row];
}

}  // namespace bench
