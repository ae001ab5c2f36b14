// The algorithms as the loops that one would write for OpenMP.
#include "algorithms/black_scholes.hpp"
#include "algorithms/nbody.hpp"
#include "peers/cpu/host.hpp"

#include <path_tracer/tracer.hpp>

#include <utility>

namespace bench::openmp {
namespace {

constexpr int line = line_group;

void stream_copy(double* out, const double* a, int n) {
#pragma omp parallel for simd
  for (int i = 0; i < n; ++i) out[i] = a[i];
}

void stream_mul(double* out, double scale, const double* a, int n) {
#pragma omp parallel for simd
  for (int i = 0; i < n; ++i) out[i] = scale * a[i];
}

void stream_add(double* out, const double* a, const double* b, int n) {
#pragma omp parallel for simd
  for (int i = 0; i < n; ++i) out[i] = a[i] + b[i];
}

void stream_triad(double* out, const double* a, double scale, const double* b, int n) {
#pragma omp parallel for simd
  for (int i = 0; i < n; ++i) out[i] = a[i] + scale * b[i];
}

void stream_dot(double* partials, const double* a, const double* b, int n, int groups) {
#pragma omp parallel for
  for (int group = 0; group < groups; ++group) {
    double sum = 0;
    for (int first = group * line; first < n; first += groups * line) {
      const int end = std::min(n, first + line);
#pragma omp simd reduction(+ : sum)
      for (int i = first; i < end; ++i) sum += a[i] * b[i];
    }
    partials[group] = sum;
  }
}

void transpose(float* out, const float* in, int width, int height) {
  constexpr int side = 32;
#pragma omp parallel for collapse(2)
  for (int top = 0; top < height; top += side) {
    for (int left = 0; left < width; left += side) {
      float tile[side][side + 1];
      for (int y = 0; y < side; ++y)
        for (int x = 0; x < side; ++x) tile[y][x] = in[(top + y) * width + left + x];
      for (int y = 0; y < side; ++y)
        for (int x = 0; x < side; ++x) out[(left + y) * height + top + x] = tile[x][y];
    }
  }
}

void stencil(float* out, const float* in, int side, float rate) {
  const int plane = side * side;
#pragma omp parallel for collapse(2)
  for (int z = 0; z < side; ++z) {
    for (int y = 0; y < side; ++y) {
      const int first = z * plane + y * side, last = first + side - 1;
      if (y == 0 || z == 0 || y == side - 1 || z == side - 1) {
        std::copy_n(in + first, side, out + first);
        continue;
      }
      out[first] = in[first];
#pragma omp simd
      for (int i = first + 1; i < last; ++i)
        out[i] = in[i] + rate * (in[i - 1] + in[i + 1] + in[i - side] + in[i + side] + in[i - plane] + in[i + plane] -
                                 6 * in[i]);
      out[last] = in[last];
    }
  }
}

void nbody(float* out, const Body* bodies, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    const Body self = bodies[i];
    float ax = 0, ay = 0, az = 0;
#pragma omp simd reduction(+ : ax, ay, az)
    for (int j = 0; j < n; ++j) {
      const float dx = bodies[j].x - self.x, dy = bodies[j].y - self.y, dz = bodies[j].z - self.z;
      const float nearness = 1 / std::sqrt(dx * dx + dy * dy + dz * dz + nbody_softening);
      const float pull = bodies[j].mass * nearness * nearness * nearness;
      ax += pull * dx;
      ay += pull * dy;
      az += pull * dz;
    }
    out[3 * i] = ax;
    out[3 * i + 1] = ay;
    out[3 * i + 2] = az;
  }
}

void mandelbrot(u32* counts, int side, float left, float top, float step, u32 limit) {
#pragma omp parallel for schedule(dynamic)
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column) {
      const float cx = left + step * column, cy = top + step * row;
      float x = 0, y = 0;
      u32 count = 0;
      for (; count < limit && x * x + y * y <= 4; ++count) y = 2 * std::exchange(x, x * x - y * y + cx) * y + cy;
      counts[row * side + column] = count;
    }
  }
}

void black_scholes(float* calls, float* puts, const float* spots, const float* strikes, const float* years, float rate,
                   float volatility, int n) {
#pragma omp parallel for simd
  for (int i = 0; i < n; ++i) {
    const float spread = volatility * std::sqrt(years[i]);
    const float d1 = (std::log(spots[i] / strikes[i]) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
    const float cdf1 = normal_cdf(d1), cdf2 = normal_cdf(d1 - spread);
    const float discounted = strikes[i] * std::exp(-rate * years[i]);
    calls[i] = spots[i] * cdf1 - discounted * cdf2;
    puts[i] = discounted * (1 - cdf2) - spots[i] * (1 - cdf1);
  }
}

void sgemm(float* c, const float* a, const float* b, int n) {
  constexpr int side = 128, depth = 8;
#pragma omp parallel for collapse(2)
  for (int top = 0; top < n; top += side) {
    for (int left = 0; left < n; left += side) {
      float sums[side][side] = {};
      for (int first = 0; first < n; first += depth) {
        for (int y = 0; y < side; ++y) {
          for (int k = first; k < first + depth; ++k) {
#pragma omp simd
            for (int x = 0; x < side; ++x) sums[y][x] += a[(top + y) * n + k] * b[k * n + left + x];
          }
        }
      }
      for (int y = 0; y < side; ++y) std::copy_n(sums[y], side, &c[(top + y) * n + left]);
    }
  }
}

void path_tracer(tracer::Vec3* picture, tracer::Scene scene, u32 samples) {
  const u32 pixels = scene.camera.width * scene.camera.height;
#pragma omp parallel for schedule(dynamic, line)
  for (u32 pixel = 0; pixel < pixels; ++pixel)
    picture[pixel] = tracer::sum_of_samples(scene, pixel, 0, samples) / samples;
}

template <class... Parameters> void call(void (*kernel)(Parameters...), void** arguments) {
  [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    kernel(*static_cast<Parameters*>(arguments[Index])...);
  }(std::index_sequence_for<Parameters...>{});
}

template <auto Kernel> void run(const PeerLaunch& launch) { call(Kernel, launch.arguments); }

void run_dot(const PeerLaunch& launch) {
  int groups = static_cast<int>(launch.groups[0]);
  void* arguments[] = {launch.arguments[0], launch.arguments[1], launch.arguments[2], launch.arguments[3], &groups};
  call(stream_dot, arguments);
}

constexpr void (*kernels[])(const PeerLaunch&) = {
    run<stream_copy>, run<stream_mul>, run<stream_add>, run<stream_triad>,  run_dot,    run<transpose>,
    run<stencil>,     run<nbody>,      run<mandelbrot>, run<black_scholes>, run<sgemm>, run<path_tracer>};

}  // namespace
}  // namespace bench::openmp

const char* bench::bench_peer_time(const PeerLaunch* launch, double* seconds) {
  const int kernel = number_of(*launch);
  if (kernel < 0) return "the OpenMP peer has no kernel of this name";
  *seconds = time_second_run([&] { openmp::kernels[kernel](*launch); });
  return nullptr;
}
