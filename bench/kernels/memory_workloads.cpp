#include "algorithms/stencil.hpp"
#include "algorithms/stream.hpp"
#include "algorithms/transpose.hpp"
#include "kernels/random_input.hpp"
#include "kernels/workloads.hpp"

namespace bench {
namespace {

constexpr Sizes stream_length{.quick = 40'001, .cpu = 1 << 23, .gpu = 1 << 26};
constexpr RandomInput<double> stream_a{1}, stream_b{2};
constexpr double stream_scale = 0.4, stream_tolerance = 1e-15;

struct StreamArrays {
  explicit StreamArrays(const Harness& harness)
      : n(harness.pick(stream_length)),
        grid(weft::threads(n, line_group)),
        a(stream_a.on_device(harness.q, n)),
        b(stream_b.on_device(harness.q, n)),
        out(harness.q, n) {}

  Work passes(int arrays) const { return bytes_moved(arrays * a.size_bytes()); }

  u32 n;
  weft::grid grid;
  weft::buffer<double> a, b, out;
};

Result run_copy(const Harness& harness) {
  StreamArrays s(harness);
  return harness.measure(launch_of<stream_copy>(s.grid, s.out.data(), s.a.data(), s.n), s.passes(2), s.out,
                         {[](std::size_t i) { return stream_a[i]; }});
}

Result run_mul(const Harness& harness) {
  StreamArrays s(harness);
  return harness.measure(launch_of<stream_mul>(s.grid, s.out.data(), stream_scale, s.a.data(), s.n), s.passes(2), s.out,
                         {[](std::size_t i) { return stream_scale * stream_a[i]; }, stream_tolerance});
}

Result run_add(const Harness& harness) {
  StreamArrays s(harness);
  return harness.measure(launch_of<stream_add>(s.grid, s.out.data(), s.a.data(), s.b.data(), s.n), s.passes(3), s.out,
                         {[](std::size_t i) { return stream_a[i] + stream_b[i]; }, stream_tolerance});
}

Result run_triad(const Harness& harness) {
  StreamArrays s(harness);
  return harness.measure(launch_of<stream_triad>(s.grid, s.out.data(), s.a.data(), stream_scale, s.b.data(), s.n),
                         s.passes(3), s.out,
                         {[](std::size_t i) { return stream_a[i] + stream_scale * stream_b[i]; }, stream_tolerance});
}

Result run_dot(const Harness& harness) {
  constexpr u32 elements_per_thread = 64;
  StreamArrays s(harness);
  const weft::grid grid = weft::threads(s.n / elements_per_thread, line_group);
  weft::buffer<double> partials(harness.q, grid.groups.x);
  const auto partial = [&](std::size_t group) {
    double sum = 0;
    for (std::size_t first = group * line_group; first < s.n; first += partials.size() * line_group)
      for (std::size_t i = first; i < first + line_group && i < s.n; ++i) sum += stream_a[i] * stream_b[i];
    return sum;
  };
  return harness.measure(launch_of<stream_dot>(grid, partials.data(), s.a.data(), s.b.data(), s.n), s.passes(2),
                         partials, {.element = partial, .tolerance = 1e-9, .samples = 256});
}

Result run_transpose(const Harness& harness) {
  // Not square, so that mixing up the sides shows.
  const u32 height = harness.pick({.quick = 64, .cpu = 2048, .gpu = 8192}), width = 2 * height;
  constexpr RandomInput<float> matrix{3};
  const weft::buffer in = matrix.on_device(harness.q, width * height);
  weft::buffer<float> out(harness.q, in.size());
  const weft::grid grid{.groups = {width / transpose_tile, height / transpose_tile},
                        .group_size = {transpose_tile, transpose_rows}};
  return harness.measure(launch_of<transpose>(grid, out.data(), in.data(), width, height),
                         bytes_moved(2 * in.size_bytes()), out,
                         {[&](std::size_t i) { return matrix[i % height * width + i / height]; }});
}

Result run_stencil(const Harness& harness) {
  const u32 side = harness.pick({.quick = 64, .cpu = 256, .gpu = 512});
  constexpr float rate = 0.1f;
  constexpr RandomInput<float> heat{4};
  const weft::buffer in = heat.on_device(harness.q, side * side * side);
  weft::buffer<float> out(harness.q, in.size());
  const auto diffused = [&](std::size_t i) -> double {
    double flow = 0;
    for (const u32 stride : {1U, side, side * side}) {
      const std::size_t coordinate = i / stride % side;
      if (coordinate == 0 || coordinate == side - 1) return heat[i];
      flow += double{heat[i - stride]} + heat[i + stride] - 2.0 * heat[i];
    }
    return heat[i] + rate * flow;
  };
  const weft::grid grid{.groups = {side / stencil_columns, side / stencil_rows, side},
                        .group_size = {stencil_columns, stencil_rows}};
  return harness.measure(launch_of<stencil>(grid, out.data(), in.data(), side, rate), bytes_moved(2 * in.size_bytes()),
                         out, {.element = diffused, .tolerance = 1e-5});
}

}  // namespace

std::vector<Workload> memory_workloads() {
  return {
      {.kernel = "stream_copy", .run = run_copy}, {.kernel = "stream_mul", .run = run_mul},
      {.kernel = "stream_add", .run = run_add},   {.kernel = "stream_triad", .run = run_triad},
      {.kernel = "stream_dot", .run = run_dot},   {.kernel = "transpose", .run = run_transpose},
      {.kernel = "stencil", .run = run_stencil},
  };
}

}  // namespace bench
