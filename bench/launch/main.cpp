// The host's cost of one launch through Weft, and on a CUDA device through the bare driver too.
#include <weft/weft.hpp>

#include "device_ordinal.hpp"
#include "launch/raw_cuda.hpp"
#include "statistics.hpp"

#include <chrono>
#include <cstdio>
#include <exception>
#include <optional>
#include <span>
#include <stdexcept>
#include <vector>

namespace bench {
namespace {

constexpr unsigned thread_count = 32;
/// Far below what a driver queues before a launch blocks, which would time the device instead.
constexpr int batch_size = 200;
constexpr int warm_up_batches = 10, timed_batches = 101;

void empty() {}

void saxpy(std::span<float> y, float a, std::span<const float> x) {
  const std::size_t i = weft::global_id().x;
  if (i < y.size()) y[i] += a * x[i];
}

/// Microseconds for each launch of one batch.
double time_batch(const auto& stream, const auto& launch, bool wait_for_each) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < batch_size; ++i) {
    launch();
    if (wait_for_each) stream.wait();
  }
  const std::chrono::duration<double, std::micro> took = std::chrono::steady_clock::now() - start;
  stream.wait();
  return took.count() / batch_size;
}

struct Comparison {
  void print_row(const char* kernel, bool wait_for_each, const auto& through_weft, const auto& through_driver) const {
    std::vector<double> weft_times, raw_times;
    for (int batch = -warm_up_batches; batch < timed_batches; ++batch) {
      if (batch == 0) {
        weft_times.clear();
        raw_times.clear();
      }
      const bool raw_first = batch % 2 == 0;
      if (raw && raw_first) raw_times.push_back(time_batch(*raw, through_driver, wait_for_each));
      weft_times.push_back(time_batch(q, through_weft, wait_for_each));
      if (raw && !raw_first) raw_times.push_back(time_batch(*raw, through_driver, wait_for_each));
    }
    std::printf("%-8s %-16s %8.3f", kernel, wait_for_each ? "launch and wait" : "launch", median(weft_times));
    if (raw) std::printf(" %15.3f %9.3f", median(raw_times), median(weft_times) / median(raw_times));
    std::printf("\n");
  }

  weft::queue q;
  std::optional<RawCuda> raw;
};

void run() {
  Comparison comparison;
  auto& [q, raw] = comparison;
  const weft::device device = q.device();
  if (device.target() == weft::target::cuda) raw.emplace(device_ordinal(device));

  const weft::buffer ones(q, std::vector<float>(thread_count, 1));
  weft::buffer launches(q, std::vector<float>(thread_count, 0)), counted(q, std::vector<float>(1));
  q.wait();

  std::printf("%s (%s), microseconds for each launch, median of %d batches of %d\n", device.name().c_str(),
              device.model().c_str(), timed_batches, batch_size);
  std::printf("%-25s %8s%s\n", "kernel", "weft", raw ? "  cuLaunchKernel  weft/raw" : "");
  for (const bool wait_for_each : {false, true}) {
    comparison.print_row(
        "empty", wait_for_each, [&] { q.launch<empty>(weft::threads(thread_count)); },
        [&] { raw->launch_empty(thread_count); });
    comparison.print_row(
        "saxpy", wait_for_each, [&] { q.launch<saxpy>(weft::threads(thread_count), launches, 1.f, ones); },
        [&] { raw->launch_saxpy(launches, 1.f, ones); });
    comparison.print_row(
        "for_each", wait_for_each,
        [&] { q.for_each(1, [y = counted.span(), x = ones.span()](std::size_t i) { y[i] += x[i]; }); },
        [&] { raw->launch_saxpy(counted, 1.f, ones); });
  }
  if (!raw) std::printf("cuLaunchKernel skipped: it needs a cuda device\n");

  const int batches_per_side = 2 * (warm_up_batches + timed_batches);
  const auto total = static_cast<float>((raw ? 2 : 1) * batches_per_side * batch_size);
  if (q.read(launches) != std::vector(thread_count, total) || q.read(counted).front() != total)
    throw std::runtime_error("the result is wrong: not every launch ran exactly once");
}

}  // namespace
}  // namespace bench

int main(int argc, char** /*argv*/) try {
  if (argc > 1) throw std::invalid_argument("it takes no arguments; WEFT_DEVICE picks the device");
  bench::run();
} catch (const std::exception& failure) {
  std::fprintf(stderr, "bench_launch: %s\n", failure.what());
  return 1;
}
