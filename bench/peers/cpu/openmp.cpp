// The algorithms as OpenMP loops, shaped so that GCC vectorises all but the path tracer's.
#include <cmath>

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
// glibc offers its vector functions only under -ffast-math, which no side uses.
extern "C" [[gnu::simd("notinbranch")]] float expf(float) noexcept;
extern "C" [[gnu::simd("notinbranch")]] float logf(float) noexcept;
#endif

#include "algorithms/black_scholes.hpp"
#include "algorithms/nbody.hpp"
#include "peers/cpu/host.hpp"

#include <path_tracer/tracer.hpp>

#include <utility>

#ifdef __AVX__
#include <immintrin.h>
#endif

namespace bench::openmp {
namespace {

constexpr int line = line_group;

constexpr const char* ways[] = {
#ifdef __AVX512F__
    "AVX-512", "AVX-512, streaming"
#elif defined(__AVX__)
    "plain", "streaming"
#else
    "plain"
#endif
};

/// Whether results bypass the cache.
bool streams = false;

/// `out[i] = make(i)` from `first` up to `end`. GCC ignores OpenMP's `nontemporal` clause, so that takes an intrinsic.
template <class T, class Make> void store_row(T* out, int first, int end, const Make& make) {
#ifdef __AVX__
  constexpr int width = 128 / sizeof(T), piece = 32 / sizeof(T);
  for (; streams && first + width <= end; first += width) {
    alignas(64) T values[width];
#pragma omp simd
    for (int i = 0; i < width; ++i) values[i] = make(first + i);
    for (int i = 0; i < width; i += piece)
      _mm256_stream_si256(reinterpret_cast<__m256i*>(out + first + i), *reinterpret_cast<const __m256i*>(values + i));
  }
#endif
#pragma omp simd
  for (int i = first; i < end; ++i) out[i] = make(i);
}

template <class Make> void tabulate(double* out, int n, Make make) {
  constexpr int stretch = 16 * line;
#pragma omp parallel for firstprivate(make)
  for (int first = 0; first < n; first += stretch) store_row(out, first, std::min(n, first + stretch), make);
}

void stream_copy(double* out, const double* a, int n) {
  tabulate(out, n, [=](int i) { return a[i]; });
}

void stream_mul(double* out, double scale, const double* a, int n) {
  tabulate(out, n, [=](int i) { return scale * a[i]; });
}

void stream_add(double* out, const double* a, const double* b, int n) {
  tabulate(out, n, [=](int i) { return a[i] + b[i]; });
}

void stream_triad(double* out, const double* a, double scale, const double* b, int n) {
  tabulate(out, n, [=](int i) { return a[i] + scale * b[i]; });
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
        store_row(&out[(left + y) * height + top], 0, side, [&](int x) { return tile[x][y]; });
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
      store_row(out, first, last + 1, [=](int i) {
        const float around = in[i - 1] + in[i + 1] + in[i - side] + in[i + side] + in[i - plane] + in[i + plane];
        return in[i] + (i == first || i == last ? 0 : rate) * (around - 6 * in[i]);
      });
    }
  }
}

/// The threads that go through a loop together, as a few vectors.
constexpr int lanes = 32;

void nbody(float* out, const Body* bodies, int n) {
#pragma omp parallel for
  for (int first = 0; first < n; first += lanes) {
    float x[lanes], y[lanes], z[lanes], ax[lanes] = {}, ay[lanes] = {}, az[lanes] = {};
    for (int i = 0; i < lanes; ++i) {
      x[i] = bodies[first + i].x;
      y[i] = bodies[first + i].y;
      z[i] = bodies[first + i].z;
    }
    for (int j = 0; j < n; ++j) {
      const Body other = bodies[j];
#pragma omp simd
      for (int i = 0; i < lanes; ++i) {
        const float dx = other.x - x[i], dy = other.y - y[i], dz = other.z - z[i];
        const float nearness = 1 / std::sqrt(dx * dx + dy * dy + dz * dz + nbody_softening);
        const float pull = other.mass * nearness * nearness * nearness;
        ax[i] += pull * dx;
        ay[i] += pull * dy;
        az[i] += pull * dz;
      }
    }
    for (int i = 0; i < lanes; ++i) {
      out[3 * (first + i)] = ax[i];
      out[3 * (first + i) + 1] = ay[i];
      out[3 * (first + i) + 2] = az[i];
    }
  }
}

void mandelbrot(u32* counts, int side, float left, float top, float step, u32 limit) {
#pragma omp parallel for schedule(dynamic)
  for (int row = 0; row < side; ++row) {
    const float cy = top + step * row;
    for (int first = 0; first < side; first += lanes) {
      float cx[lanes], x[lanes] = {}, y[lanes] = {};
      u32 count[lanes] = {}, any_inside = 1;
      for (int i = 0; i < lanes; ++i) cx[i] = left + step * (first + i);
      // A point that has escaped moves on to infinity and NaN, which count as outside too.
      for (u32 round = 0; round < limit && any_inside != 0; ++round) {
        any_inside = 0;
#pragma GCC unroll 1
        for (int i = 0; i < lanes; ++i) {
          const float next_x = x[i] * x[i] - y[i] * y[i] + cx[i];
          const u32 is_inside = x[i] * x[i] + y[i] * y[i] <= 4 ? 1 : 0;
          y[i] = 2 * x[i] * y[i] + cy;
          x[i] = next_x;
          count[i] += is_inside;
          any_inside |= is_inside;
        }
      }
      std::copy_n(count, std::min(lanes, side - first), &counts[row * side + first]);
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
          const float *const down = &a[(top + y) * n + first], *const across = &b[first * n + left];
#pragma omp simd
          for (int x = 0; x < side; ++x) {
            float sum = sums[y][x];
#pragma GCC unroll 8
            for (int k = 0; k < depth; ++k) sum += down[k] * across[k * n + x];
            sums[y][x] = sum;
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

const char* bench::bench_peer_way(int way) {
#ifdef __AVX512F__
  if (!may_use_avx512()) return nullptr;
#endif
  return way < std::ssize(openmp::ways) ? openmp::ways[way] : nullptr;
}

const char* bench::bench_peer_time(const PeerLaunch* launch, double* seconds) {
  const int kernel = number_of(*launch);
  if (kernel < 0) return "the OpenMP peer has no kernel of this name";
  openmp::streams = launch->way != 0;
  *seconds = time_second_run([&] { openmp::kernels[kernel](*launch); });
  return nullptr;
}
