#include "algorithms/black_scholes.hpp"
#include "algorithms/mandelbrot.hpp"
#include "algorithms/nbody.hpp"
#include "algorithms/path_tracer.hpp"
#include "algorithms/sgemm.hpp"
#include "kernels/random_input.hpp"
#include "kernels/workloads.hpp"

#include <path_tracer/still_life.hpp>

#include <array>
#include <cmath>
#include <complex>
#include <numbers>

namespace bench {
namespace {

Result run_nbody(const Harness& harness) {
  const u32 n = harness.pick({.quick = 512, .cpu = 8192, .gpu = 65536});
  const RandomInput<float> x{5}, y{6}, z{7}, mass{8, 0, 2.f / n};
  std::vector<Body> bodies(n);
  for (u32 i = 0; i < n; ++i) bodies[i] = {x[i], y[i], z[i], mass[i]};

  const auto acceleration = [&](std::size_t i) {
    const Body& self = bodies[i / 3];
    double sum = 0;
    for (const Body& other : bodies) {
      const double gap[] = {other.x - self.x, other.y - self.y, other.z - self.z};
      const double squared = gap[0] * gap[0] + gap[1] * gap[1] + gap[2] * gap[2] + nbody_softening;
      sum += other.mass * gap[i % 3] / (squared * std::sqrt(squared));
    }
    return sum;
  };
  const weft::buffer on_device(harness.q, bodies);
  weft::buffer<float> out(harness.q, 3 * n);
  return harness.measure(launch_of<nbody>(weft::threads(n, line_group), out.data(), on_device.data(), n),
                         {1e-9 * n * n, "Gpairs/s"}, out, {.element = acceleration, .tolerance = 1e-4, .samples = 512});
}

Result run_mandelbrot(const Harness& harness) {
  const u32 side = harness.pick({.quick = 64, .cpu = 768, .gpu = 4096});
  constexpr u32 limit = 1000;
  constexpr float left = -2, top = -1.25f;
  const float step = 2.5f / side;
  const auto escape_time = [&](std::size_t i) {
    const std::size_t column = i % side, row = i / side;
    const std::complex<double> c(left + step * column, top + step * row);
    u32 count = 0;
    for (std::complex<double> z = 0; count < limit && std::norm(z) <= 4; ++count) z = z * z + c;
    return count;
  };
  weft::buffer<u32> counts(harness.q, side * side);
  const weft::grid grid{.groups = {side / mandelbrot_tile, side / mandelbrot_tile},
                        .group_size = {mandelbrot_tile, mandelbrot_tile}};
  return harness.measure(launch_of<mandelbrot>(grid, counts.data(), side, left, top, step, limit),
                         {1e-6 * counts.size(), "Mpixels/s"}, counts,
                         {.element = escape_time, .samples = 1 << 14, .outliers = 0.01});
}

Result run_black_scholes(const Harness& harness) {
  const u32 n = harness.pick({.quick = 5001, .cpu = 1 << 22, .gpu = 1 << 26});
  constexpr float rate = 0.02f, volatility = 0.3f;
  constexpr RandomInput<float> spot{9, 5, 30}, strike{10, 1, 100}, years{11, 0.25f, 10};
  const auto price = [&](std::size_t index) {
    const auto cdf = [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; };
    const std::size_t i = index % n;
    const double sign = index < n ? 1 : -1;
    const double spread = volatility * std::sqrt(double{years[i]});
    const double discounted = strike[i] * std::exp(-double{rate} * years[i]);
    const double d1 = std::log(spot[i] / discounted) / spread + spread / 2;
    return sign * (spot[i] * cdf(sign * d1) - discounted * cdf(sign * (d1 - spread)));
  };
  const weft::buffer spots = spot.on_device(harness.q, n), strikes = strike.on_device(harness.q, n),
                     times = years.on_device(harness.q, n);
  weft::buffer<float> calls_then_puts(harness.q, 2 * n);
  return harness.measure(
      launch_of<black_scholes>(weft::threads(n, line_group), calls_then_puts.data(), calls_then_puts.data() + n,
                               spots.data(), strikes.data(), times.data(), rate, volatility, n),
      {1e-6 * n, "Moptions/s"}, calls_then_puts, {.element = price, .tolerance = 2e-4});
}

Result run_sgemm(const Harness& harness) {
  const u32 n = harness.pick({.quick = 256, .cpu = 1024, .gpu = 4096});
  constexpr RandomInput<float> left{12}, right{13};
  const auto product = [&](std::size_t i) {
    double sum = 0;
    for (u32 k = 0; k < n; ++k) sum += double{left[i / n * n + k]} * right[k * n + i % n];
    return sum;
  };
  const weft::buffer a = left.on_device(harness.q, n * n), b = right.on_device(harness.q, n * n);
  weft::buffer<float> c(harness.q, n * n);
  const weft::grid grid{.groups = {n / sgemm_tile, n / sgemm_tile}, .group_size = {line_group}};
  return harness.measure(
      launch_of<sgemm>(grid, reinterpret_cast<Quad*>(c.data()), reinterpret_cast<const Quad*>(a.data()),
                       reinterpret_cast<const Quad*>(b.data()), n),
      float_operations(2.0 * n * n * n), c, {.element = product, .tolerance = 5e-7 * n, .samples = 4096});
}

Result run_path_tracer(const Harness& harness) {
  const u32 width = harness.pick({.quick = 48, .cpu = 384, .gpu = 1920}), height = width * 9 / 16;
  constexpr u32 samples = 8;
  const std::vector<tracer::Sphere> spheres = tracer::still_life_spheres();
  const tracer::Camera camera = tracer::still_life_camera(width, height);
  const auto channel = [&](std::size_t i) {
    const tracer::Vec3 color = tracer::sum_of_samples({camera, spheres}, i / 3, 0, samples) / samples;
    return std::array{color.x, color.y, color.z}[i % 3];
  };
  const weft::buffer on_device(harness.q, spheres);
  weft::buffer<float> picture(harness.q, 3 * width * height);
  return harness.measure(launch_of<path_tracer>(weft::threads(width * height, line_group), picture.data(),
                                                tracer::Scene{camera, on_device.span()}, samples),
                         {1e-6 * width * height * samples, "Mpaths/s"}, picture,
                         {.element = channel, .tolerance = 1e-3, .samples = 1 << 14, .outliers = 0.02});
}

}  // namespace

std::vector<Workload> compute_workloads() {
  return {
      {.kernel = "nbody", .run = run_nbody, .is_compute_bound = true},
      {.kernel = "mandelbrot", .run = run_mandelbrot, .is_compute_bound = true},
      {.kernel = "black_scholes", .run = run_black_scholes, .is_compute_bound = true},
      {.kernel = "sgemm", .run = run_sgemm, .is_compute_bound = true},
      {.kernel = "path_tracer", .run = run_path_tracer, .is_compute_bound = true},
  };
}

}  // namespace bench
