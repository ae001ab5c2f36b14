// What it costs that a kernel's threads may fail or return early: each kernel against the same without that.
#undef NDEBUG
#include "statistics.hpp"

#include <weft/algorithms.hpp>
#include <weft/testing.hpp>

#include <cassert>
#include <climits>
#include <cstdio>
#include <numeric>
#include <stdexcept>

namespace bench {
namespace {

using std::uint32_t;

enum class Exit : std::uint8_t { none, asserts_input, asserts_variance, returns, may_return };

constexpr uint32_t group_threads = 256, threads_with_work = 250;

/// A group takes a row, and its last few threads have no part of it.
template <Exit How, uint32_t Items> void layer_norm(float* out, const float* in, uint32_t limit) {
  weft::fixed_group_size<group_threads>();
  const bool has_work = weft::local_id().x < threads_with_work;
  if ((How == Exit::returns && !has_work) || (How == Exit::may_return && weft::local_id().x >= limit)) return;
  using Part = weft::vec<float, Items>;
  constexpr uint32_t width = threads_with_work * Items;
  const std::size_t first = std::size_t{weft::group_id().x} * width + weft::local_id().x * Items;
  const Part x = has_work ? Part::load(in + first) : Part::splat(0);
  assert(How != Exit::asserts_input || std::isfinite(x.sum()));
  const Part centred = x - weft::group::reduce(x.sum(), std::plus{}) / width;
  const float variance = weft::group::reduce(has_work ? dot(centred, centred) : 0, std::plus{}) / width;
  assert(How != Exit::asserts_variance || variance > 0);
  if (has_work) (centred * (1 / std::sqrt(variance))).store(out + first);
}

/// The sides take turns. `is_right` is asked after each has run on cleared results.
template <class Plain, class Other>
void compare(const weft::queue& q, const char* name, const Plain& plain, const Other& other,
             const std::function<void()>& clear, const std::function<bool()>& is_right) {
  std::vector<double> times[2];
  const auto time = [&](int side, const auto& work) {
    clear();
    times[side].push_back(weft::test::time(q, work, {.samples = 5}).median.count());
    if (times[side].size() == 1 && !is_right()) throw std::runtime_error(std::string(name) + " gave a wrong result");
  };
  for (int round = 0; round < 5; ++round) {
    time(0, plain);
    time(1, other);
  }
  std::printf("%-48s %10.3f %10.3f %6.2f\n", name, 1e3 * median(times[0]), 1e3 * median(times[1]),
              median(times[1]) / median(times[0]));
}

template <Exit How, uint32_t Items> void compare_layer_norms(const weft::queue& q, const char* name, std::size_t size) {
  constexpr uint32_t width = threads_with_work * Items;
  const auto rows = static_cast<uint32_t>(size / width);
  weft::buffer<float> in(q, size), out(q, size);
  weft::fill_normal(q, in, 1, 3.F, 2.F);
  const auto is_right = [&] {
    const std::vector<float> x = q.read(in), y = q.read(out);
    for (std::size_t first = 0; first + width <= size; first += width) {
      const std::span row(&x[first], width);
      const double mean = std::accumulate(row.begin(), row.end(), 0.0) / width;
      const double deviation =
          std::sqrt(std::inner_product(row.begin(), row.end(), row.begin(), 0.0) / width - mean * mean);
      for (uint32_t i = 0; i < width; ++i)
        if (!(std::abs(y[first + i] - (row[i] - mean) / deviation) < 1e-3)) return false;
    }
    return true;
  };
  compare(
      q, name, [&] { q.launch<layer_norm<Exit::none, Items>>({rows, group_threads}, out, in, group_threads); },
      [&] { q.launch<layer_norm<How, Items>>({rows, group_threads}, out, in, group_threads); },
      [&] { q.fill(out, NAN); }, is_right);
}

template <bool Checks> struct Add {
  int operator()(int a, int b) const {
    if (Checks && a > INT_MAX - b) throw std::overflow_error("the sum is too large");
    return a + b;
  }
};

void compare_operators(const weft::queue& q, std::size_t size) {
  weft::buffer<int> in(q, size), out(q, size);
  weft::fill_uniform(q, in, 1, 0, 7);
  std::vector<int> sums = q.read(in);
  std::inclusive_scan(sums.begin(), sums.end(), sums.begin());
  const auto clear = [&] { q.fill(out, -1); };
  compare(
      q, "scan, with an operator that can throw", [&] { weft::inclusive_scan(q, in, out, Add<false>{}); },
      [&] { weft::inclusive_scan(q, in, out, Add<true>{}); }, clear, [&] { return q.read(out) == sums; });
  const std::span total = out.span().first(1);
  compare(
      q, "reduce, with an operator that can throw", [&] { weft::reduce_async(q, in, total, 0, Add<false>{}); },
      [&] { weft::reduce_async(q, in, total, 0, Add<true>{}); }, clear,
      [&] { return q.read(total)[0] == sums.back(); });
}

void run() {
  const weft::queue q;
  const std::size_t size = std::size_t{1} << (q.device().limits().memory_bytes < 32ULL << 30 ? 21 : 26);
  std::printf("%s (%s), %zu items\n%-48s %10s %10s %6s\n", q.device().name().c_str(), q.device().model().c_str(), size,
              "", "plain, ms", "with, ms", "ratio");
  compare_layer_norms<Exit::asserts_input, 4>(q, "layer norm of 1000, asserting its input", size);
  compare_layer_norms<Exit::asserts_variance, 4>(q, "layer norm of 1000, asserting its variance", size);
  compare_layer_norms<Exit::may_return, 4>(q, "layer norm of 1000, with a return not taken", size);
  compare_layer_norms<Exit::returns, 4>(q, "layer norm of 1000, with six threads returning", size);
  compare_layer_norms<Exit::asserts_input, 1>(q, "layer norm of 250, asserting its input", size);
  compare_layer_norms<Exit::asserts_variance, 1>(q, "layer norm of 250, asserting its variance", size);
  compare_layer_norms<Exit::may_return, 1>(q, "layer norm of 250, with a return not taken", size);
  compare_layer_norms<Exit::returns, 1>(q, "layer norm of 250, with six threads returning", size);
  compare_operators(q, size);
}

}  // namespace
}  // namespace bench

int main() try { bench::run(); } catch (const std::exception& problem) {
  std::fprintf(stderr, "bench_exits: %s\n", problem.what());
  return 1;
}
