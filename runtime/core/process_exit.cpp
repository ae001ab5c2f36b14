#include "runtime/core/process_exit.hpp"

#include "runtime/core/leaked.hpp"
#include "runtime/core/unseen_failures.hpp"
#include "runtime/memory/program_heap.hpp"
#include "runtime/os/driver_lifetime.hpp"

#include <dlfcn.h>
#include <unistd.h>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace weft::runtime {
namespace {

constexpr const char* occasion = "the program ended";
/// How long a program that is already exiting with an error waits for its kernels.
constexpr std::chrono::seconds exit_timeout(1);

struct Watched {
  std::mutex mutex;
  std::map<const Reports*, Ref<Reports>> queues;
  std::set<Device*> devices;
};

/// The process that created the queues. A forked child has none of their threads.
std::atomic<pid_t> process = 0;
std::atomic<bool> is_failing = false;
thread_local int callback_depth = 0;

std::vector<Ref<Reports>> live_queues() {
  auto& watched = leaked<Watched>();
  const std::lock_guard lock(watched.mutex);
  std::vector<Ref<Reports>> queues;
  queues.reserve(watched.queues.size());
  for (const auto& [key, reports] : watched.queues) queues.push_back(reports);
  return queues;
}

bool finishes_by(Timeline& timeline, std::chrono::steady_clock::time_point deadline) {
  for (; !timeline.stream().idle(); std::this_thread::sleep_for(std::chrono::milliseconds(1)))
    if (std::chrono::steady_clock::now() > deadline) return false;
  return true;
}

/// Waits for the queues whose kernels can fail or print. With `polls_all`, polls the other queues once to detect a lost
/// device.
void collect_reports(bool polls_all) noexcept {
  if (process != getpid() || callback_depth != 0) return;
  const InRuntime in_runtime;
  const auto deadline = std::chrono::steady_clock::now() + exit_timeout;
  for (const Ref<Reports>& reports : live_queues()) {
    try {
      reports->device().throw_if_lost();
      Timeline& timeline = reports->timeline();
      if (reports->has_unclaimed()) {
        if (!is_failing || finishes_by(timeline, deadline)) reports->collect();
      } else if (polls_all && !timeline.is_exposed()) {
        timeline.poll();
      }
    } catch (const error& problem) {
      report_if_unseen(occasion, problem);
    } catch (const std::exception& problem) {
      std::fprintf(stderr, "weft: cannot finish a queue's work: %s\n", problem.what());
    }
  }
}

#ifdef __GLIBC__
void collect_at_exit() {
  // Unlike an `atexit` handler, an `on_exit` handler would outlive a plugin that links the static runtime, so the
  // library must stay loaded.
  if (Dl_info own; dladdr(&process, &own) != 0) dlopen(own.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE);
  on_exit(
      [](int status, void* /*unused*/) {
        is_failing = status != 0;
        collect_reports(true);
      },
      nullptr);
}

/// Makes the exit status non-zero. glibc runs a handler that is added during `exit`, and lets it call `exit` again
/// without skipping the remaining handlers.
void fail_process() {
  on_exit(
      [](int status, void* /*unused*/) {
        if (status == 0) std::exit(EXIT_FAILURE);
      },
      nullptr);
}
#else
void collect_at_exit() {
  std::atexit([] { collect_reports(true); });
}

void fail_process() {
  std::fflush(nullptr);
  std::_Exit(EXIT_FAILURE);
}
#endif

/// Runs after the static destructors of the program and of the libraries that use Weft, which may still see a failure.
[[gnu::destructor(101)]] void finish_process() {
  if (process != getpid()) return end_child_before_drivers();
  ProgramHeap::close();
  collect_reports(false);
  for (const Ref<Reports>& reports : live_queues()) reports->log().print_unseen(occasion);
  shut_down_drivers();
  if (has_unseen_failures()) fail_process();
}

}  // namespace

void watch_until_exit(Reports& reports) {
  auto& watched = leaked<Watched>();
  std::unique_lock lock(watched.mutex);
  reports.retain();
  watched.queues.emplace(&reports, Ref(&reports));
  if (!watched.devices.insert(&reports.device()).second) return;
  lock.unlock();
  process = getpid();
  collect_at_exit();
}

void stop_watching(Reports& reports) {
  auto& watched = leaked<Watched>();
  const std::lock_guard lock(watched.mutex);
  watched.queues.erase(&reports);
}

InCallback::InCallback() { ++callback_depth; }

InCallback::~InCallback() { --callback_depth; }

}  // namespace weft::runtime
