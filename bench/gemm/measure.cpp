#include "gemm/measure.hpp"

#include "device_ordinal.hpp"
#include "statistics.hpp"

#include <weft/algorithms.hpp>

#include <chrono>
#include <random>
#include <stdexcept>
#include <thread>

namespace bench {
namespace {

template <class T> class Data {
 public:
  Data(const weft::queue& q, const GemmJob& shape, bool has_bias)
      : job(shape),
        q_(q),
        a_(q, size(job.rows, job.depth)),
        b_(q, size(job.depth, job.columns)),
        c_(q, size(job.rows, job.columns)),
        bias_(q, job.columns) {
    const auto draw = [](weft::philox& generator) { return T(generator.normal<float>()); };
    weft::fill_random(q, a_, 1, draw);
    weft::fill_random(q, b_, 2, draw);
    weft::fill_normal(q, bias_, 3);
    q.wait();
    job.a = a_.data();
    job.b = b_.data();
    job.c = c_.data();
    job.bias = has_bias ? bias_.data() : nullptr;
    job.device = device_ordinal(q.device());
  }

  void poison_result() {
    q_.fill(c_, T(NAN));
    q_.wait();
  }

  /// Whether no element is left unwritten, and the last and some random ones are near their sums in double.
  bool is_right() const {
    const std::vector<T> a = q_.read(a_), b = q_.read(b_), c = q_.read(c_);
    const std::vector<float> bias = q_.read(bias_);
    std::mt19937_64 random;
    for (std::size_t sample = 0, i = c.size() - 1; sample < 500; ++sample, i = random() % c.size()) {
      const std::size_t line = i / job.columns, column = i % job.columns;
      const T* const right = &b[line / job.rows * job.depth * job.columns];
      double sum = 0;
      for (std::size_t k = 0; k < static_cast<std::size_t>(job.depth); ++k)
        sum += double{a[line * job.depth + k]} *
               double{right[job.b_is_transposed ? column * job.depth + k : k * job.columns + column]};
      const double slack =
          2 * std::abs(sum) * double{std::numeric_limits<T>::epsilon()} + job.depth * (sizeof(T) == 2 ? 1e-4 : 1e-6);
      if (job.bias != nullptr)
        sum = (sum + bias[column]) / (1 + std::exp(-gelu_argument(static_cast<float>(sum + bias[column]))));
      if (!(std::abs(double{c[i]} - sum) <= slack)) return false;
    }
    return std::ranges::none_of(c, [](double each) { return std::isnan(each); });
  }

  GemmJob job;

 private:
  std::size_t size(std::size_t rows, std::size_t columns) const { return job.batches * rows * columns; }

  weft::queue q_;
  weft::buffer<T> a_, b_, c_;
  weft::buffer<float> bias_;
};

double seconds_of(const GemmSide& side, const GemmJob& job, int calls) {
  const auto start = std::chrono::steady_clock::now();
  for (int call = 0; call < calls; ++call) side.submit(job);
  side.wait();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
}

template <class T>
std::vector<Timing> measure_as(const GemmJob& shape, bool has_bias, std::span<const GemmSide> sides, int rounds) {
  std::vector<Data<T>> data;
  data.reserve(sides.size());
  std::vector<Timing> timings;
  int calls = 1;
  for (const GemmSide& side : sides) {
    Data<T>& mine = data.emplace_back(side.q, shape, has_bias);
    const std::vector<std::string> ways = side.ways(mine.job);
    if (ways.empty()) throw std::runtime_error(side.name + " has no way to do this product");
    const auto time = [&](int way) {
      mine.job.way = way;
      return seconds_of(side, mine.job, calls);
    };
    mine.job.way = fastest_way(ways.size(), rounds, time);
    timings.push_back({0, ways[mine.job.way]});
    mine.poison_result();
    seconds_of(side, mine.job, 1);
    if (!mine.is_right()) throw std::runtime_error(side.name + " " + timings.back().way + " gave a wrong result");
    constexpr double batch_seconds = 0.004;
    if (data.size() == 1 && rounds != 1) calls += static_cast<int>(batch_seconds / seconds_of(side, mine.job, 2));
  }
  std::vector<std::vector<double>> times(sides.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t s = 0; s < sides.size(); ++s) {
      // The other side's threads spin for a while.
      if (sides[s].q.device().target() == weft::target::cpu && sides.size() > 1)
        std::this_thread::sleep_for(std::chrono::milliseconds(150));
      times[s].push_back(seconds_of(sides[s], data[s].job, calls));
    }
  }
  for (std::size_t s = 0; s < sides.size(); ++s) timings[s].seconds = median(times[s]);
  return timings;
}

}  // namespace

std::vector<Timing> measure(const GemmJob& job, bool has_bias, std::span<const GemmSide> sides, int rounds) {
  if (job.number == Number::bfloat16) return measure_as<weft::bfloat16>(job, has_bias, sides, rounds);
  return job.number == Number::float32 ? measure_as<float>(job, has_bias, sides, rounds)
                                       : measure_as<double>(job, has_bias, sides, rounds);
}

}  // namespace bench
