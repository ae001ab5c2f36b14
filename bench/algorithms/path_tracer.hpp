// The demo's path tracer: long, branching code built from many small functions.
#pragma once

#include "dialect.hpp"

#ifdef __CUDACC__
// nvcc wants a mark on each function, and the example has none. They are all `inline`, so that word
// carries the mark. The standard headers that it uses come first, out of the macro's reach.
#include <algorithm>
#include <cmath>
#include <span>
#define inline __device__ inline
#endif
#include <path_tracer/tracer.hpp>
#undef inline

namespace bench {

/// Writes three floats for each pixel.
BENCH_KERNEL(line_group, 1) void path_tracer(float* __restrict__ picture, tracer::Scene scene, u32 samples) {
  fixed_group_size<line_group>();
  const u32 pixel = line_index();
  if (pixel >= scene.camera.width * scene.camera.height) return;
  const tracer::Vec3 color = tracer::sum_of_samples(scene, pixel, 0, samples) / samples;
  picture[3 * pixel] = color.x;
  picture[3 * pixel + 1] = color.y;
  picture[3 * pixel + 2] = color.z;
}

}  // namespace bench
