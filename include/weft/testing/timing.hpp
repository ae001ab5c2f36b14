// Times work on the device's own clock, and leaves out loading and warming up.
#pragma once

#include <weft/host/queue.hpp>

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

namespace weft::test {

/// The options of `time`.
struct timing_options {
  /// The number of timed samples.
  unsigned samples = 21;
  /// The work first runs untimed, at least once and for this long, so that its code is loaded and the clocks have
  /// risen.
  std::chrono::duration<double> warm_up = std::chrono::milliseconds(25);
  /// Brief work is repeated within a sample until it takes about this long, since a timer has an overhead.
  std::chrono::duration<double> min_sample_time = std::chrono::milliseconds(1);
  /// If set, this function runs untimed before each call of the work, for example to restore what the work overwrites.
  /// A sample is then a single call.
  std::function<void()> prepare = nullptr;
};

/// The device time of one call of the work.
struct timing {
  /// The median, the shortest and the longest time over all samples.
  std::chrono::duration<double> median, least, most;
};

/// Measures the device time of `work()`, which submits work to `q`. Throws if a kernel fails.
template <class Work> timing time(const queue& q, Work&& work, const timing_options& options = {}) {
  if (options.samples == 0) detail::raise(errc::invalid_argument, "weft::test::time needs at least one sample");
  const auto sample = [&](unsigned calls) {
    if (options.prepare) options.prepare();
    const event start = q.record();
    for (unsigned call = 0; call < calls; ++call) work();
    return elapsed(start, q.record()) / calls;
  };
  sample(1);
  constexpr unsigned max_calls = 1 << 12;
  unsigned calls = 1;
  for (const auto end = std::chrono::steady_clock::now() + options.warm_up;;) {
    const bool is_too_brief = sample(calls) * calls < options.min_sample_time && !options.prepare && calls < max_calls;
    if (is_too_brief) calls *= 2;
    if (!is_too_brief && std::chrono::steady_clock::now() >= end) break;
  }
  std::vector<std::chrono::duration<double>> times(options.samples);
  for (auto& each : times) each = sample(calls);
  std::sort(times.begin(), times.end());
  return {times[times.size() / 2], times.front(), times.back()};
}

}  // namespace weft::test
