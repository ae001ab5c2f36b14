// The algorithms as OpenCL C, line for line.
typedef uint u32;
typedef float3 Vec3;
#define vec3(x, y, z) (float3)(x, y, z)
#define UNIFORM
#define POINTER_TO(type) global type*
#define OWN(type) type*
#define inline static inline

#include "shared.inc"

#define KERNEL(x, y) kernel __attribute__((reqd_work_group_size(x, y, 1))) void
#define IN(type) global const type* restrict
#define OUT(type) global type* restrict

#ifdef STREAMS
#define STORE(place, value) __builtin_nontemporal_store(value, &(place))
#else
#define STORE(place, value) place = value
#endif

KERNEL(256, 1) stream_copy(OUT(double) out, IN(double) a, u32 n) {
  const size_t i = get_global_id(0);
  if (i < n) STORE(out[i], a[i]);
}

KERNEL(256, 1) stream_mul(OUT(double) out, double scale, IN(double) a, u32 n) {
  const size_t i = get_global_id(0);
  if (i < n) STORE(out[i], scale * a[i]);
}

KERNEL(256, 1) stream_add(OUT(double) out, IN(double) a, IN(double) b, u32 n) {
  const size_t i = get_global_id(0);
  if (i < n) STORE(out[i], a[i] + b[i]);
}

KERNEL(256, 1) stream_triad(OUT(double) out, IN(double) a, double scale, IN(double) b, u32 n) {
  const size_t i = get_global_id(0);
  if (i < n) STORE(out[i], a[i] + scale * b[i]);
}

KERNEL(256, 1) stream_dot(OUT(double) partials, IN(double) a, IN(double) b, u32 n) {
  local double tree[256];
  const size_t mine = get_local_id(0);
  double sum = 0;
  for (size_t i = get_global_id(0); i < n; i += get_global_size(0)) sum += a[i] * b[i];
  tree[mine] = sum;
  for (u32 reach = 128; reach > 0; reach /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (mine < reach) tree[mine] += tree[mine + reach];
  }
  if (mine == 0) partials[get_group_id(0)] = tree[0];
}

KERNEL(32, 8) transpose(OUT(float) out, IN(float) in, u32 width, u32 height) {
  local float tile[32][33];
  const size_t x = get_local_id(0), y = get_local_id(1), left = get_group_id(0) * 32, top = get_group_id(1) * 32;
  for (u32 row = 0; row < 32; row += 8) tile[y + row][x] = in[(top + y + row) * width + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (u32 row = 0; row < 32; row += 8) out[(left + y + row) * height + top + x] = tile[x][y + row];
}

KERNEL(64, 4) stencil(OUT(float) out, IN(float) in, u32 side, float rate) {
  const size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  const size_t plane = side * side, i = z * plane + y * side + x;
  if (x == 0 || y == 0 || z == 0 || x == side - 1 || y == side - 1 || z == side - 1) {
    out[i] = in[i];
    return;
  }
  const float around = in[i - 1] + in[i + 1] + in[i - side] + in[i + side] + in[i - plane] + in[i + plane];
  out[i] = in[i] + rate * (around - 6 * in[i]);
}

KERNEL(256, 1) nbody(OUT(float) out, IN(float4) bodies, u32 n) {
  local float4 tile[256];
  const size_t i = get_global_id(0);
  const float4 self = bodies[i];
  float ax = 0, ay = 0, az = 0;
  for (u32 first = 0; first < n; first += 256) {
    tile[get_local_id(0)] = bodies[first + get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < 256; ++j) {
      const float dx = tile[j].x - self.x, dy = tile[j].y - self.y, dz = tile[j].z - self.z;
      const float nearness = 1 / sqrt(dx * dx + dy * dy + dz * dz + 0.01f);
      const float pull = tile[j].w * nearness * nearness * nearness;
      ax += pull * dx;
      ay += pull * dy;
      az += pull * dz;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  vstore3((float3)(ax, ay, az), i, out);
}

KERNEL(16, 16) mandelbrot(OUT(u32) counts, u32 side, float left, float top, float step, u32 limit) {
  const u32 column = get_global_id(0), row = get_global_id(1);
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

KERNEL(256, 1)
black_scholes(OUT(float) calls, OUT(float) puts, IN(float) spots, IN(float) strikes, IN(float) years, float rate,
              float volatility, u32 n) {
  const size_t i = get_global_id(0);
  if (i >= n) return;
  const float spot = spots[i], strike = strikes[i], time = years[i];
  const float spread = volatility * sqrt(time);
  const float d1 = (log(spot / strike) + (rate + 0.5f * volatility * volatility) * time) / spread;
  const float cdf1 = normal_cdf(d1), cdf2 = normal_cdf(d1 - spread);
  const float discounted = strike * exp(-rate * time);
  calls[i] = spot * cdf1 - discounted * cdf2;
  puts[i] = discounted * (1 - cdf2) - spot * (1 - cdf1);
}

KERNEL(256, 1) sgemm(OUT(float4) c, IN(float4) a, IN(float4) b, u32 n) {
  local float a_columns[8][128];
  local float4 b_rows[8][32];
  const u32 thread = get_local_id(0), row_quads = n / 4, top = get_group_id(1) * 128, left = get_group_id(0) * 32;
  const u32 a_row = thread / 2, a_quad = thread % 2, b_row = thread / 32, b_quad = thread % 32;
  const u32 y = thread / 16, x = thread % 16;
  float4 sums[8][2] = {0};
  for (u32 first = 0; first < n; first += 8) {
    const float4 from_a = a[(top + a_row) * row_quads + first / 4 + a_quad];
    b_rows[b_row][b_quad] = b[(first + b_row) * row_quads + left + b_quad];
#pragma unroll
    for (u32 i = 0; i < 4; ++i) a_columns[4 * a_quad + i][a_row] = from_a[i];
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (u32 k = 0; k < 8; ++k) {
#pragma unroll
      for (u32 i = 0; i < 8; ++i) {
        const float down = a_columns[k][4 * (y + i / 4 * 16) + i % 4];
        sums[i][0] += down * b_rows[k][x];
        sums[i][1] += down * b_rows[k][x + 16];
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
#pragma unroll
  for (u32 i = 0; i < 8; ++i) {
    const u32 row = top + 4 * (y + i / 4 * 16) + i % 4;
    c[row * row_quads + left + x] = sums[i][0];
    c[row * row_quads + left + x + 16] = sums[i][1];
  }
}

typedef struct {
  Camera camera;
  ulong spheres, count;
} Scene;

KERNEL(256, 1) path_tracer(OUT(float) picture, Scene scene, u32 samples) {
  const u32 pixel = get_global_id(0);
  if (pixel >= scene.camera.width * scene.camera.height) return;
  vstore3(trace_pixel(scene.camera, (global const float*)scene.spheres, scene.count, pixel, samples), pixel, picture);
}
