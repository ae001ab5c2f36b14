// The five operations of BabelStream, which measure memory bandwidth.
#pragma once

#include "dialect.hpp"

namespace bench {

BENCH_KERNEL(line_group, 1) void stream_copy(double* __restrict__ out, const double* __restrict__ a, u32 n) {
  fixed_group_size<line_group>();
  const u32 i = line_index();
  if (i < n) out[i] = a[i];
}

BENCH_KERNEL(line_group, 1)
void stream_mul(double* __restrict__ out, double scale, const double* __restrict__ a, u32 n) {
  fixed_group_size<line_group>();
  const u32 i = line_index();
  if (i < n) out[i] = scale * a[i];
}

BENCH_KERNEL(line_group, 1)
void stream_add(double* __restrict__ out, const double* __restrict__ a, const double* __restrict__ b, u32 n) {
  fixed_group_size<line_group>();
  const u32 i = line_index();
  if (i < n) out[i] = a[i] + b[i];
}

BENCH_KERNEL(line_group, 1)
void stream_triad(double* __restrict__ out, const double* __restrict__ a, double scale, const double* __restrict__ b,
                  u32 n) {
  fixed_group_size<line_group>();
  const u32 i = line_index();
  if (i < n) out[i] = a[i] + scale * b[i];
}

/// Leaves one partial sum for each group.
BENCH_KERNEL(line_group, 1)
void stream_dot(double* __restrict__ partials, const double* __restrict__ a, const double* __restrict__ b, u32 n) {
  fixed_group_size<line_group>();
  BENCH_SHARED(double[line_group], tree);
  const u32 mine = local_id().x;
  double sum = 0;
  for (u32 i = line_index(); i < n; i += group_count().x * line_group) sum += a[i] * b[i];
  tree[mine] = sum;
  for (u32 half = line_group / 2; half > 0; half /= 2) {
    barrier();
    if (mine < half) tree[mine] += tree[mine + half];
  }
  if (mine == 0) partials[group_id().x] = tree[0];
}

}  // namespace bench
