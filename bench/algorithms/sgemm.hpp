// Matrix multiplication: a group makes a 128x128 tile of the product, each thread 8x8 of it in registers.
#pragma once

#include "dialect.hpp"

namespace bench {

constexpr u32 sgemm_tile = 128;

/// C = A B, all `n` by `n` and row-major, with `n` a multiple of the tile.
///
/// A thread's rows, and its columns, are two runs of four, half a tile apart: neighbours then read
/// neighbouring quads of shared memory.
BENCH_KERNEL(line_group, 1)
void sgemm(Quad* __restrict__ c, const Quad* __restrict__ a, const Quad* __restrict__ b, u32 n) {
  fixed_group_size<line_group>();
  constexpr u32 depth = 8, tile_quads = sgemm_tile / 4, half = tile_quads / 2;
  BENCH_SHARED(Quad[depth][tile_quads], a_columns);
  BENCH_SHARED(Quad[depth][tile_quads], b_rows);

  const u32 thread = local_id().x, row_quads = n / 4;
  const u32 top = group_id().y * sgemm_tile, left = group_id().x * tile_quads;
  const u32 a_row = thread / 2, a_quad = thread % 2;
  const u32 b_row = thread / tile_quads, b_quad = thread % tile_quads;
  const u32 y = thread / half, x = thread % half;

  Quad sums[8][2] = {};
  for (u32 first = 0; first < n; first += depth) {
    const Quad from_a = a[(top + a_row) * row_quads + first / 4 + a_quad];
    b_rows[b_row][b_quad] = b[(first + b_row) * row_quads + left + b_quad];
#pragma unroll
    for (u32 i = 0; i < 4; ++i) a_columns[4 * a_quad + i][a_row / 4].at[a_row % 4] = from_a.at[i];
    barrier();
#pragma unroll
    for (u32 k = 0; k < depth; ++k) {
      const Quad down[2] = {a_columns[k][y], a_columns[k][y + half]};
      const Quad across[2] = {b_rows[k][x], b_rows[k][x + half]};
#pragma unroll
      for (u32 i = 0; i < 8; ++i) {
#pragma unroll
        for (u32 j = 0; j < 8; ++j) sums[i][j / 4].at[j % 4] += down[i / 4].at[i % 4] * across[j / 4].at[j % 4];
      }
    }
    barrier();
  }
#pragma unroll
  for (u32 i = 0; i < 8; ++i) {
    const u32 row = top + 4 * (y + i / 4 * half) + i % 4;
    c[row * row_quads + left + x] = sums[i][0];
    c[row * row_quads + left + x + half] = sums[i][1];
  }
}

}  // namespace bench
