#include "kernels/wgsl_peer.hpp"

#include <weft/interop.hpp>

#include <utility>

namespace bench {
namespace {

constexpr const char* transpose_source = R"(
struct Sides { width: u32, height: u32 }
@group(0) @binding(0) var<storage, read_write> transposed: array<f32>;
@group(0) @binding(1) var<storage, read> matrix: array<f32>;
@group(0) @binding(2) var<uniform> sides: Sides;
var<workgroup> tile: array<array<f32, 33>, 32>;

@compute @workgroup_size(32, 8)
fn main(@builtin(local_invocation_id) thread: vec3u, @builtin(workgroup_id) group: vec3u) {
  let corner = group.xy * 32u;
  for (var row = 0u; row < 32u; row += 8u) {
    tile[thread.y + row][thread.x] = matrix[(corner.y + thread.y + row) * sides.width + corner.x + thread.x];
  }
  workgroupBarrier();
  for (var row = 0u; row < 32u; row += 8u) {
    transposed[(corner.x + thread.y + row) * sides.height + corner.y + thread.x] = tile[thread.x][thread.y + row];
  }
}
)";

constexpr const char* mandelbrot_source = R"(
struct View { side: u32, left: f32, top: f32, step: f32, limit: u32 }
@group(0) @binding(0) var<storage, read_write> counts: array<u32>;
@group(0) @binding(1) var<uniform> view: View;

@compute @workgroup_size(16, 16) fn main(@builtin(global_invocation_id) pixel: vec3u) {
  let c = fma(vec2f(view.step), vec2f(pixel.xy), vec2f(view.left, view.top));
  var z = vec2f();
  var count = 0u;
  for (; count < view.limit && z.x * z.x + z.y * z.y <= 4.0; count++) {
    z = vec2f(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
  }
  counts[pixel.y * view.side + pixel.x] = count;
}
)";

// This one does less than Weft's, whose square root and quotient are correctly rounded, as C++ demands.
constexpr const char* nbody_source = R"(
@group(0) @binding(0) var<storage, read_write> accelerations: array<f32>;
@group(0) @binding(1) var<storage, read> bodies: array<vec4f>;
@group(0) @binding(2) var<uniform> n: u32;
var<workgroup> tile: array<vec4f, 256>;

fn pull(position: vec3f, other: vec4f, sum: vec3f) -> vec3f {
  let gap = other.xyz - position;
  let nearness = inverseSqrt(fma(gap.z, gap.z, fma(gap.y, gap.y, fma(gap.x, gap.x, 0.01))));
  return fma(vec3f(other.w * nearness * nearness * nearness), gap, sum);
}

@compute @workgroup_size(256)
fn main(@builtin(local_invocation_index) thread: u32, @builtin(global_invocation_id) id: vec3u) {
  let position = bodies[id.x].xyz;
  var sum = vec3f();
  for (var first = 0u; first < n; first += 256u) {
    tile[thread] = bodies[first + thread];
    workgroupBarrier();
    for (var i = 0u; i < 256u; i += 4u) {
      sum = pull(position, tile[i], sum);
      sum = pull(position, tile[i + 1u], sum);
      sum = pull(position, tile[i + 2u], sum);
      sum = pull(position, tile[i + 3u], sum);
    }
    workgroupBarrier();
  }
  accelerations[3u * id.x] = sum.x;
  accelerations[3u * id.x + 1u] = sum.y;
  accelerations[3u * id.x + 2u] = sum.z;
}
)";

constexpr const char* sgemm_source = R"(
@group(0) @binding(0) var<storage, read_write> c: array<vec4f>;
@group(0) @binding(1) var<storage, read> a: array<vec4f>;
@group(0) @binding(2) var<storage, read> b: array<vec4f>;
@group(0) @binding(3) var<uniform> n: u32;
var<workgroup> a_columns: array<array<vec4f, 32>, 8>;
var<workgroup> b_rows: array<array<vec4f, 32>, 8>;

fn add_product(sums: mat4x4f, down: vec4f, across: vec4f) -> mat4x4f {
  return mat4x4f(fma(down.xxxx, across, sums[0]), fma(down.yyyy, across, sums[1]), fma(down.zzzz, across, sums[2]),
                 fma(down.wwww, across, sums[3]));
}

fn write_block(first: u32, pitch: u32, sums: mat4x4f) {
  c[first] = sums[0];
  c[first + pitch] = sums[1];
  c[first + 2u * pitch] = sums[2];
  c[first + 3u * pitch] = sums[3];
}

@compute @workgroup_size(256)
fn main(@builtin(local_invocation_index) thread: u32, @builtin(workgroup_id) group: vec3u) {
  let pitch = n / 4u;
  let top = group.y * 128u;
  let left = group.x * 32u;
  let a_row = thread / 2u;
  let a_quad = thread % 2u;
  let y = thread / 16u;
  let x = thread % 16u;
  var top_left = mat4x4f();
  var top_right = mat4x4f();
  var bottom_left = mat4x4f();
  var bottom_right = mat4x4f();
  for (var first = 0u; first < n; first += 8u) {
    let from_a = a[(top + a_row) * pitch + first / 4u + a_quad];
    b_rows[thread / 32u][thread % 32u] = b[(first + thread / 32u) * pitch + left + thread % 32u];
    a_columns[4u * a_quad][a_row / 4u][a_row % 4u] = from_a.x;
    a_columns[4u * a_quad + 1u][a_row / 4u][a_row % 4u] = from_a.y;
    a_columns[4u * a_quad + 2u][a_row / 4u][a_row % 4u] = from_a.z;
    a_columns[4u * a_quad + 3u][a_row / 4u][a_row % 4u] = from_a.w;
    workgroupBarrier();
    for (var k = 0u; k < 8u; k++) {
      let upper = a_columns[k][y];
      let lower = a_columns[k][y + 16u];
      let near = b_rows[k][x];
      let far = b_rows[k][x + 16u];
      top_left = add_product(top_left, upper, near);
      top_right = add_product(top_right, upper, far);
      bottom_left = add_product(bottom_left, lower, near);
      bottom_right = add_product(bottom_right, lower, far);
    }
    workgroupBarrier();
  }
  let corner = (top + 4u * y) * pitch + left + x;
  write_block(corner, pitch, top_left);
  write_block(corner + 16u, pitch, top_right);
  write_block(corner + 64u * pitch, pitch, bottom_left);
  write_block(corner + 64u * pitch + 16u, pitch, bottom_right);
}
)";

template <class... Parameters> WgslLaunch load(const weft::queue& q, const char* source) {
  const weft::loaded_kernel kernel = weft::foreign_kernel<Parameters...>(q, source, "main");
  return [=](const weft::grid& grid, std::span<void* const> arguments) {
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      q.launch(grid, kernel, *static_cast<Parameters*>(arguments[Index])...);
    }(std::index_sequence_for<Parameters...>());
  };
}

}  // namespace

std::map<std::string, WgslLaunch> wgsl_kernels(const weft::queue& q) {
  using u32 = std::uint32_t;
  return {{"transpose", load<void*, const void*, u32, u32>(q, transpose_source)},
          {"mandelbrot", load<void*, u32, float, float, float, u32>(q, mandelbrot_source)},
          {"nbody", load<void*, const void*, u32>(q, nbody_source)},
          {"sgemm", load<void*, const void*, const void*, u32>(q, sgemm_source)}};
}

}  // namespace bench
