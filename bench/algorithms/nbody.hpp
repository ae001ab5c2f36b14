// Gravity between all pairs of bodies, which pass through shared memory a tile at a time.
#pragma once

#include "dialect.hpp"

#include <cmath>

namespace bench {

struct alignas(16) Body {
  float x, y, z, mass;
};

/// Added to squared distances, so that a body's pull on itself is zero and not undefined.
constexpr float nbody_softening = 0.01f;

/// Writes three floats for each body. `n` is a multiple of the group size.
BENCH_KERNEL(line_group, 1) void nbody(float* __restrict__ accelerations, const Body* __restrict__ bodies, u32 n) {
  fixed_group_size<line_group>();
  BENCH_SHARED(Body[line_group], tile);
  const u32 i = line_index();
  const Body self = bodies[i];
  float ax = 0, ay = 0, az = 0;
  for (u32 first = 0; first < n; first += line_group) {
    tile[local_id().x] = bodies[first + local_id().x];
    barrier();
    for (const Body other : tile) {
      const float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
      const float nearness = 1 / std::sqrt(dx * dx + dy * dy + dz * dz + nbody_softening);
      const float pull = other.mass * nearness * nearness * nearness;
      ax += pull * dx;
      ay += pull * dy;
      az += pull * dz;
    }
    barrier();
  }
  accelerations[3 * i] = ax;
  accelerations[3 * i + 1] = ay;
  accelerations[3 * i + 2] = az;
}

}  // namespace bench
