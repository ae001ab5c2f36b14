// One step of heat diffusion in a cube: a 7-point stencil.
#pragma once

#include "dialect.hpp"

namespace bench {

constexpr u32 stencil_columns = 64, stencil_rows = 4;

/// The faces keep their values. `side` is a multiple of the group's sides.
BENCH_KERNEL(stencil_columns, stencil_rows)
void stencil(float* __restrict__ out, const float* __restrict__ in, u32 side, float rate) {
  fixed_group_size<stencil_columns, stencil_rows>();
  const u32 x = group_id().x * stencil_columns + local_id().x;
  const u32 y = group_id().y * stencil_rows + local_id().y;
  const u32 z = group_id().z;
  const u32 plane = side * side, i = z * plane + y * side + x;
  if (x == 0 || y == 0 || z == 0 || x == side - 1 || y == side - 1 || z == side - 1) {
    out[i] = in[i];
    return;
  }
  const float around = in[i - 1] + in[i + 1] + in[i - side] + in[i + side] + in[i - plane] + in[i + plane];
  out[i] = in[i] + rate * (around - 6 * in[i]);
}

}  // namespace bench
