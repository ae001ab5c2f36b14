// The algorithms as ISPC: each function does one group's work, in the shape that suits ISPC best.
typedef unsigned int32 u32;
typedef float<3> Vec3;
#define UNIFORM uniform
#define POINTER_TO(type) uniform type* uniform
#define OWN(type) varying type* uniform
#define fabs abs
#define as_int intbits
#define inline static inline

inline Vec3 vec3(float x, float y, float z) {
  Vec3 v = {x, y, z};
  return v;
}

#include "shared.inc"

#define LINE 256
#define ARGUMENT(type, index) (*((uniform type * uniform) arguments[index]))
#define ARRAY(type, index) (*((uniform type * uniform * uniform) arguments[index]))
#define KERNEL(name) static void name(void* uniform arguments[], uniform int<3> group, uniform int groups)
#define LINE_OF(n) group.x * LINE ... min((uniform int)(n), (group.x + 1) * LINE)

// With STREAMS, whole vectors of results bypass the cache, as Weft's do when a launch writes more than it holds.
#ifdef STREAMS
#define STORE(array, index, value)                                             \
  if (popcnt(lanemask()) == programCount && (uniform uint64)(array) % 64 == 0) \
    streaming_store((array) + extract(index, 0), value);                       \
  else                                                                         \
    (array)[index] = value
#else
#define STORE(array, index, value) (array)[index] = value
#endif

KERNEL(stream_copy) {
  POINTER_TO(double) out = ARRAY(double, 0);
  POINTER_TO(double) a = ARRAY(double, 1);
  foreach (i = LINE_OF(ARGUMENT(u32, 2))) STORE(out, i, a[i]);
}

KERNEL(stream_mul) {
  POINTER_TO(double) out = ARRAY(double, 0);
  POINTER_TO(double) a = ARRAY(double, 2);
  const uniform double scale = ARGUMENT(double, 1);
  foreach (i = LINE_OF(ARGUMENT(u32, 3))) STORE(out, i, scale * a[i]);
}

KERNEL(stream_add) {
  POINTER_TO(double) out = ARRAY(double, 0);
  POINTER_TO(double) a = ARRAY(double, 1);
  POINTER_TO(double) b = ARRAY(double, 2);
  foreach (i = LINE_OF(ARGUMENT(u32, 3))) STORE(out, i, a[i] + b[i]);
}

KERNEL(stream_triad) {
  POINTER_TO(double) out = ARRAY(double, 0);
  POINTER_TO(double) a = ARRAY(double, 1);
  POINTER_TO(double) b = ARRAY(double, 3);
  const uniform double scale = ARGUMENT(double, 2);
  foreach (i = LINE_OF(ARGUMENT(u32, 4))) STORE(out, i, a[i] + scale * b[i]);
}

KERNEL(stream_dot) {
  POINTER_TO(double) a = ARRAY(double, 1);
  POINTER_TO(double) b = ARRAY(double, 2);
  const uniform int n = ARGUMENT(u32, 3);
  double sum = 0;
  for (uniform int first = group.x * LINE; first < n; first += groups * LINE)
    foreach (i = first ... min(n, first + LINE)) sum += a[i] * b[i];
  ARRAY(double, 0)[group.x] = reduce_add(sum);
}

KERNEL(transpose) {
  const uniform int width = ARGUMENT(u32, 2), height = ARGUMENT(u32, 3);
  POINTER_TO(float) out = ARRAY(float, 0) + 32 * (group.x * height + group.y);
  POINTER_TO(float) from = ARRAY(float, 1) + 32 * (group.y * width + group.x);
  uniform float tile[32][33];
  foreach (y = 0 ... 32, x = 0 ... 32) tile[y][x] = from[y * width + x];
  for (uniform int y = 0; y < 32; ++y)
    foreach (x = 0 ... 32) STORE(out + y * height, x, tile[x][y]);
}

// The first group of a row takes all of it, since the processor prefetches long rows better.
KERNEL(stencil) {
  if (group.x != 0) return;
  POINTER_TO(float) out = ARRAY(float, 0);
  POINTER_TO(float) from = ARRAY(float, 1);
  const uniform int side = ARGUMENT(u32, 2);
  const uniform int plane = side * side, z = group.z;
  const uniform float rate = ARGUMENT(float, 3);
  for (uniform int y = group.y * 4; y < group.y * 4 + 4; ++y) {
    const uniform int row = z * plane + y * side;
    if (y == 0 || z == 0 || y == side - 1 || z == side - 1) {
      foreach (x = 0 ... side) STORE(out + row, x, from[row + x]);
      continue;
    }
    foreach (x = 0 ... side) {
      const int i = row + x;
      const float around = from[i - 1] + from[i + 1] + from[i - side] + from[i + side] + from[i - plane] + from[i + plane];
      const float next = select(or(x == 0, x == side - 1), from[i], from[i] + rate * (around - 6 * from[i]));
      STORE(out + row, x, next);
    }
  }
}

KERNEL(nbody) {
  POINTER_TO(float) out = ARRAY(float, 0);
  POINTER_TO(float) bodies = ARRAY(float, 1);
  const uniform int n = ARGUMENT(u32, 2);
  foreach (i = LINE_OF(n)) {
    const float x = bodies[4 * i], y = bodies[4 * i + 1], z = bodies[4 * i + 2];
    float ax = 0, ay = 0, az = 0;
    for (uniform int j = 0; j < 4 * n; j += 4) {
      const float dx = bodies[j] - x, dy = bodies[j + 1] - y, dz = bodies[j + 2] - z;
      const float nearness = 1 / sqrt(dx * dx + dy * dy + dz * dz + 0.01f);
      const float pull = bodies[j + 3] * nearness * nearness * nearness;
      ax += pull * dx;
      ay += pull * dy;
      az += pull * dz;
    }
    out[3 * i] = ax;
    out[3 * i + 1] = ay;
    out[3 * i + 2] = az;
  }
}

KERNEL(mandelbrot) {
  POINTER_TO(u32) counts = ARRAY(u32, 0);
  const uniform int side = ARGUMENT(u32, 1), limit = ARGUMENT(u32, 5);
  const uniform float left = ARGUMENT(float, 2), top = ARGUMENT(float, 3), step = ARGUMENT(float, 4);
  foreach (thread = 0 ... 256) {
    const int column = group.x * 16 + (thread & 15), row = group.y * 16 + (thread >> 4);
    const float cx = left + step * column, cy = top + step * row;
    float x = 0, y = 0;
    int count = 0;
    for (; count < limit; ++count) {
      if (x * x + y * y > 4) break;
      const float next_x = x * x - y * y + cx, next_y = 2 * x * y + cy;
      unmasked {
        x = next_x;
        y = next_y;
      }
    }
    counts[row * side + column] = count;
  }
}

KERNEL(black_scholes) {
  POINTER_TO(float) calls = ARRAY(float, 0);
  POINTER_TO(float) puts = ARRAY(float, 1);
  POINTER_TO(float) spots = ARRAY(float, 2);
  POINTER_TO(float) strikes = ARRAY(float, 3);
  POINTER_TO(float) years = ARRAY(float, 4);
  const uniform float rate = ARGUMENT(float, 5), volatility = ARGUMENT(float, 6);
  foreach (i = LINE_OF(ARGUMENT(u32, 7))) {
    const float spot = spots[i], strike = strikes[i], time = years[i];
    const float spread = volatility * sqrt(time);
    const float d1 = (log(spot / strike) + (rate + 0.5f * volatility * volatility) * time) / spread;
    const float cdf1 = normal_cdf(d1), cdf2 = normal_cdf(d1 - spread);
    const float discounted = strike * exp(-rate * time);
    STORE(calls, i, spot * cdf1 - discounted * cdf2);
    STORE(puts, i, discounted * (1 - cdf2) - spot * (1 - cdf1));
  }
}

// The same tiles, but with a vector along each row of the product.
KERNEL(sgemm) {
  const uniform int n = ARGUMENT(u32, 3);
  POINTER_TO(float) c = ARRAY(float, 0) + 128 * (group.y * n + group.x);
  POINTER_TO(float) a = ARRAY(float, 1) + 128 * group.y * n;
  POINTER_TO(float) b = ARRAY(float, 2) + 128 * group.x;
  uniform float sums[128][128], a_rows[128][8];
  foreach (y = 0 ... 128, x = 0 ... 128) sums[y][x] = 0;
  for (uniform int first = 0; first < n; first += 8) {
    for (uniform int y = 0; y < 128; ++y) memcpy(a_rows[y], a + y * n + first, sizeof(uniform float) * 8);
    foreach (x = 0 ... 128) {
      float across[8];
      for (uniform int k = 0; k < 8; ++k) across[k] = b[(first + k) * n + x];
      for (uniform int y = 0; y < 128; ++y) {
        float sum = sums[y][x];
        for (uniform int k = 0; k < 8; ++k) sum += a_rows[y][k] * across[k];
        sums[y][x] = sum;
      }
    }
  }
  foreach (y = 0 ... 128, x = 0 ... 128) c[y * n + x] = sums[y][x];
}

struct Scene {
  Camera camera;
  POINTER_TO(const float) spheres;
  int64 count;
};

KERNEL(path_tracer) {
  POINTER_TO(float) picture = ARRAY(float, 0);
  const uniform Scene scene = ARGUMENT(Scene, 1);
  foreach (pixel = LINE_OF(scene.camera.width * scene.camera.height)) {
    const Vec3 color = trace_pixel(scene.camera, scene.spheres, scene.count, pixel, ARGUMENT(u32, 2));
    picture[3 * pixel] = color.x;
    picture[3 * pixel + 1] = color.y;
    picture[3 * pixel + 2] = color.z;
  }
}

// ENTRY is a name for each of ISPC's targets.
export void ENTRY(uniform int kernel, void* uniform arguments[], const uniform u32 groups[], uniform int first,
                  uniform int end) {
  uniform int<3> group = {first % groups[0], first / groups[0] % groups[1], first / groups[0] / groups[1]};
  for (uniform int index = first; index < end; ++index) {
#define RUN(number, name) \
  case number: name(arguments, group, groups[0]); break;
    switch (kernel) {
      RUN(0, stream_copy)
      RUN(1, stream_mul)
      RUN(2, stream_add)
      RUN(3, stream_triad)
      RUN(4, stream_dot)
      RUN(5, transpose)
      RUN(6, stencil)
      RUN(7, nbody)
      RUN(8, mandelbrot)
      RUN(9, black_scholes)
      RUN(10, sgemm)
      RUN(11, path_tracer)
    }
    if (++group.x < groups[0]) continue;
    group.x = 0;
    if (++group.y < groups[1]) continue;
    group.y = 0;
    ++group.z;
  }
  memory_barrier();
}
