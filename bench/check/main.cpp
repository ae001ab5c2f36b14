// The check device beside Oclgrind, on the tiled kernels. Both sides' results are compared with the cpu device's.
#include "algorithms/nbody.hpp"
#include "algorithms/sgemm.hpp"
#include "algorithms/stream.hpp"
#include "algorithms/transpose.hpp"
#include "check/oclgrind.hpp"
#include "statistics.hpp"

#include <weft/testing.hpp>

#include <cstdio>
#include <thread>

namespace bench {
namespace {

constexpr int repetitions = 3;

/// `launch(q, output, inputs)` runs the kernel with Weft. Gives how many times as fast `check` is.
template <class T, class Launch>
double compare_speeds(const char* kernel, const weft::grid& grid, std::size_t outputs,
                      const std::vector<std::size_t>& input_sizes, const std::vector<u32>& sizes,
                      const Launch& launch) {
  std::vector<std::vector<T>> inputs;
  std::vector<std::span<const std::byte>> input_bytes;
  inputs.reserve(input_sizes.size());
  input_bytes.reserve(input_sizes.size());
  for (const std::size_t size : input_sizes)
    input_bytes.push_back(std::as_bytes(
        std::span(inputs.emplace_back(weft::test::generate(size, weft::test::between<T>{0, 1}, inputs.size())))));

  const auto run_on = [&](const char* device, std::vector<T>& result) {
    const weft::queue q{weft::device(device)};
    weft::buffer<T> output(q, outputs);
    const weft::buffer first(q, inputs.front()), last(q, inputs.back());
    const auto took = weft::test::time(q, [&] { launch(q, output.data(), first.data(), last.data()); },
                                       {.samples = 1, .warm_up = {}});
    result = q.read(output);
    return took.median.count();
  };
  std::vector<T> expected;
  run_on("cpu", expected);
  const auto require_right = [&](const char* side, const std::vector<T>& got) {
    if (const auto right = weft::test::compare(got, expected, {.absolute = 1e-3, .relative = 1e-4}); !right)
      throw std::runtime_error(std::string(kernel) + " is wrong on " + side + ": " + right.message());
  };

  std::vector<double> own, on_one_thread, on_all_cores;
  for (int turn = 0; turn < repetitions; ++turn) {
    std::vector<T> checked;
    own.push_back(run_on("check", checked));
    require_right("check", checked);
    const auto simulate = [&](unsigned threads) {
      std::vector<T> simulated(outputs);
      const double seconds =
          run_on_oclgrind(kernel, grid, std::as_writable_bytes(std::span(simulated)), input_bytes, sizes, threads);
      require_right("Oclgrind", simulated);
      return seconds;
    };
    on_one_thread.push_back(simulate(1));
    on_all_cores.push_back(simulate(std::thread::hardware_concurrency()));
  }
  const double peer = std::min(median(on_one_thread), median(on_all_cores)), ratio = peer / median(own);
  std::printf("%-12s %10.1f %13.1f %7.1f  [%s]\n", kernel, 1e3 * median(own), 1e3 * peer, ratio,
              peer < median(on_all_cores) ? "one thread" : "all cores");
  return ratio;
}

std::vector<double> compare_all() {
  constexpr u32 side = 512, length = 1 << 18, bodies = 512, order = 128;
  constexpr weft::grid tiles{.groups = {side / transpose_tile, side / transpose_tile},
                             .group_size = {transpose_tile, transpose_rows}};
  constexpr weft::grid partials = weft::threads(length / 4, line_group), each_body = weft::threads(bodies, line_group);
  constexpr weft::grid products{.groups = {2, 2}, .group_size = {line_group}};
  using weft::queue;
  return {compare_speeds<float>("transpose", tiles, side * side, {side * side}, {side, side},
                                [&](const queue& q, float* out, const float* in, const float*) {
                                  q.launch<transpose>(tiles, out, in, side, side);
                                }),
          compare_speeds<double>("stream_dot", partials, partials.groups.x, {length, length}, {length},
                                 [&](const queue& q, double* out, const double* a, const double* b) {
                                   q.launch<stream_dot>(partials, out, a, b, length);
                                 }),
          compare_speeds<float>("nbody", each_body, 3 * bodies, {4 * bodies}, {bodies},
                                [&](const queue& q, float* out, const float* in, const float*) {
                                  q.launch<nbody>(each_body, out, reinterpret_cast<const Body*>(in), bodies);
                                }),
          compare_speeds<float>("sgemm", products, 4 * order * order, {4 * order * order, 4 * order * order},
                                {2 * order}, [&](const queue& q, float* c, const float* a, const float* b) {
                                  q.launch<sgemm>(products, reinterpret_cast<Quad*>(c),
                                                  reinterpret_cast<const Quad*>(a), reinterpret_cast<const Quad*>(b),
                                                  2 * order);
                                })};
}

}  // namespace
}  // namespace bench

int main() try {
  std::printf("check beside Oclgrind with race detection, median of %d\n%-12s %10s %13s %7s\n", bench::repetitions,
              "kernel", "check ms", "oclgrind ms", "ratio");
  const std::vector<double> ratios = bench::compare_all();
  std::printf("geometric mean %.1f, minimum %.1f\n", bench::geometric_mean(ratios), std::ranges::min(ratios));
} catch (const std::exception& failure) {
  std::fprintf(stderr, "bench_check: %s\n", failure.what());
  return 1;
}
