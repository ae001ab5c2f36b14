// The runtime on one thread. The argument names a way to end.
#include "expect.hpp"

#include <cassert>
#include <cstdlib>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <vector>

namespace {

using weft::errc;

/// Waits for the device before `main` and after it.
struct Lifelong {
  Lifelong() { std::printf("before main: %d\n", q.read(value)[0]); }
  ~Lifelong() { std::printf("after main: %d", q.read(value)[0]); }

  weft::queue q;
  weft::buffer<int> value{q, std::vector{7}};
} lifelong;

void increment(const weft::queue& q, weft::buffer<int>& values) {
  q.for_each(values.size(), [values = values.span()](std::size_t i) {
    assert(values[i] >= 0);
    ++values[i];
  });
}

void print(const weft::queue& q) {
  q.for_each(1, [](std::size_t i) { std::printf("kernel <b>%zu</b> %s %.2f %ld\n", i, "né", 1.5f, -5'000'000'000); });
  q.wait();
}

void report_failures(const weft::queue& q) {
  weft::buffer values(q, std::vector{1, -1});
  increment(q, values);
  bool has_run = false;
  q.host_task([&] { has_run = true; });
  EXPECT(throws(errc::kernel_failed, "values[i] >= 0", [&] { q.wait(); }));
  EXPECT(!has_run);
  q.for_each(1, [](std::size_t) { throw std::runtime_error("from a kernel"); });
  EXPECT(throws(errc::kernel_failed, "from a kernel", [&] { q.wait(); }));
  EXPECT(throws(errc::invalid_argument, "no target but webgpu", [] { weft::device("cpu"); }));
  EXPECT(throws(errc::out_of_memory, "", [&] { weft::buffer<char>(q, std::size_t{1} << 39); }));
}

void run_host_tasks(const weft::queue& q) {
  weft::buffer values(q, std::vector{0});
  std::vector<int> latest(1), seen;
  for (int step = 0; step < 3; ++step) {
    increment(q, values);
    q.copy_async(values, latest);
    q.host_task([&] { seen.push_back(std::exchange(latest[0], 10 * latest[0])); });
    q.copy_async(latest, values);
  }
  q.wait();
  EXPECT(seen == std::vector{1, 11, 111});
  q.host_task([] { throw std::runtime_error("from a task"); });
  EXPECT(throws(errc::kernel_failed, "from a task", [&] { q.wait(); }));
  q.host_task([&] { q.wait(); });
  EXPECT(throws(errc::kernel_failed, "a host task cannot", [&] { q.wait(); }));
  q.host_task([other = weft::queue()] {});
  q.wait();
}

void replay_graphs(const weft::queue& q) {
  weft::buffer values(q, std::vector(1000, 0));
  const weft::graph twice(q, [&] { increment(q, values), increment(q, values); });
  for (int i = 0; i < 5; ++i) twice.replay();
  EXPECT(q.read(values) == std::vector(1000, 10));
}

void poll_events(const weft::queue& q) {
  std::vector<int> ramp(5'000'001);
  std::iota(ramp.begin(), ramp.end(), 0);
  weft::buffer values(q, ramp);
  const weft::event start = q.record();
  increment(q, values);
  const weft::event stop = q.record();
  const weft::queue other;
  other.wait(stop);
  while (!stop.ready()) {
  }
  EXPECT(elapsed(start, stop).count() >= 0);
  std::iota(ramp.begin(), ramp.end(), 1);
  EXPECT(other.read(values) == ramp);
}

/// The test destroys the device once it sees the line.
void outlive_device(const weft::queue& q) {
  weft::buffer values(q, std::vector{0});
  increment(q, values);
  std::puts("destroy the device");
  EXPECT(throws(errc::device_lost, "lost", [&] { static_cast<void>(q.read(values)); }));
  EXPECT(throws(errc::device_lost, "lost", [&] { increment(q, values); }));
  std::_Exit(0);
}

// NOLINTNEXTLINE(misc-no-recursion): it overflows the stack
[[gnu::noinline]] int descend(const volatile int* above) {
  volatile int frame[1 << 16] = {*above};
  return *above != 0 ? descend(frame) + frame[1] : 0;
}

}  // namespace

int main(int count, char** arguments) {
  const std::string_view ending = count > 1 ? arguments[1] : "";
  const weft::queue& q = lifelong.q;
  if (ending == "exit") {
    q.fill(lifelong.value, 8);
    std::exit(3);
  }
  if (ending == "throw") throw std::runtime_error("nobody catches this");
  if (ending == "abort") std::abort();
  if (ending == "overflow") return descend(&count);
  if (ending == "lose") outlive_device(q);
  if (ending == "unseen") {
    static const weft::queue own;
    own.for_each(1, [](std::size_t i) { assert(i != 0); });
    return 0;
  }
  print(q);
  report_failures(q);
  run_host_tasks(q);
  replay_graphs(q);
  poll_events(q);
}
