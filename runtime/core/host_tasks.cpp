#include "runtime/core/host_tasks.hpp"

#include "runtime/core/leaked.hpp"
#include "runtime/core/message.hpp"
#include "runtime/core/process_exit.hpp"
#include "runtime/os/system.hpp"

namespace weft::runtime {
namespace {

constinit thread_local bool in_host_task = false;

/// Without threads, what a task has let go of, which is released after it.
struct Abandoned : std::vector<RefCounted*> {};

}  // namespace

std::optional<std::string> HostFunction::call() const {
  detail::abi::host_task_failure failure;
  run_(state_.get(), &failure);
  return std::move(failure.message);
}

HostTasks::~HostTasks() {
  std::unique_lock lock(mutex_);
  is_stopping_ = true;
  lock.unlock();
  changed_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void HostTasks::add(HostFunction function) {
  const Ref<HostTaskGate> gate = make_ref<HostTaskGate>();
  auto [position, mark] = reports_.snapshot_and_mark();
  if constexpr (!os::has_threads)
    return run_at_once({std::move(function), std::move(position), std::move(mark.fence), gate});
  // The thread must have the task before the stream waits for it: that call may block, and another thread's task may
  // come behind it in the stream.
  std::unique_lock lock(mutex_);
  if (!thread_.joinable()) thread_ = os::start_thread("weft host task", [this] { serve(); });
  pending_.push_back({std::move(function), std::move(position), std::move(mark.fence), gate});
  lock.unlock();
  changed_.notify_one();
  try {
    timeline_.submit([&](backend::Stream& stream) { stream.wait(gate); });
    reports_.add_host_task(gate);
  } catch (...) {
    gate->wait();  // The caller may go on to destroy what the task uses.
    throw;
  }
}

void HostTasks::serve() {
  const InCallback in_callback;
  in_host_task = true;
  for (;;) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return is_stopping_ || !pending_.empty(); });
    if (pending_.empty()) return;
    Task task = std::move(pending_.front());
    pending_.pop_front();
    lock.unlock();
    complete(task);
  }
}

void HostTasks::run_at_once(Task task) {
  {
    const InCallback in_callback;
    in_host_task = true;
    complete(task);
    in_host_task = false;
  }
  timeline_.submit([](backend::Stream& /*stream*/) {});
  reports_.add_host_task(task.gate);
  // One of these may be this queue.
  for (RefCounted* const object : std::exchange(leaked<Abandoned>(), {})) object->release();
}

void HostTasks::complete(Task& task) noexcept {
  std::optional<std::string> failure = run(task);
  task.function.destroy();
  task.gate->open(std::move(failure));
}

std::optional<std::string> HostTasks::run(const Task& task) noexcept {
  try {
    task.earlier_work->wait();
    // The function would take the failed work's results for good ones.
    if (reports_.has_failure_before(task.position)) return std::nullopt;
  } catch (const std::exception& problem) {
    return concat("it could not start: ", problem.what());
  }
  return task.function.call();
}

bool is_in_host_task() { return in_host_task; }

void refuse_in_host_task() {
  if (in_host_task)
    fail(errc::invalid_argument,
         "a host task cannot submit work, allocate or wait, since the device may be waiting for the task");
}

void release_outside_host_task(RefCounted& object) noexcept {
  if (!in_host_task) return object.release();
  if (object.release_unless_last()) return;
  try {
    if constexpr (!os::has_threads) return leaked<Abandoned>().push_back(&object);
    os::start_thread("weft release", [&object] { object.release(); }).detach();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the object then lasts until the process ends
  }
}

}  // namespace weft::runtime
