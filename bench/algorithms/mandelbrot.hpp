// Escape times of the Mandelbrot set: arithmetic in a loop whose length differs between neighbours.
#pragma once

#include "dialect.hpp"

namespace bench {

constexpr u32 mandelbrot_tile = 16;

/// `side` is a multiple of the tile, and `step` the distance between pixels.
BENCH_KERNEL(mandelbrot_tile, mandelbrot_tile)
void mandelbrot(u32* __restrict__ counts, u32 side, float left, float top, float step, u32 limit) {
  fixed_group_size<mandelbrot_tile, mandelbrot_tile>();
  const u32 column = group_id().x * mandelbrot_tile + local_id().x;
  const u32 row = group_id().y * mandelbrot_tile + local_id().y;
  const float cx = left + step * column, cy = top + step * row;
  float x = 0, y = 0;
  u32 count = 0;
  for (; count < limit && x * x + y * y <= 4; ++count) {
    const float next_x = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next_x;
  }
  counts[row * side + column] = count;
}

}  // namespace bench
