// Calls the program's functions on the host, in a queue's order.
#pragma once

#include "runtime/core/host_task_gate.hpp"
#include "runtime/core/reports.hpp"

#include <thread>

namespace weft::detail::abi {

struct host_task_failure {
  std::optional<std::string> message;
};

}  // namespace weft::detail::abi

namespace weft::runtime {

/// Owns the function of a host task.
class HostFunction {
 public:
  explicit HostFunction(const detail::abi::host_task& task) : state_(task.state, task.destroy), run_(task.run) {}

  /// Returns the message of what the function threw, if anything.
  std::optional<std::string> call() const;
  void destroy() { state_.reset(); }

 private:
  std::unique_ptr<void, void (*)(void*)> state_;
  void (*run_)(void*, detail::abi::host_task_failure*);
};

/// One queue's host tasks, and the thread that runs them.
///
/// The stream waits for a task as it does for a fence of another back end. Drivers' own callbacks are no substitute:
/// they share one thread for all streams, so one queue's task would hold up another's.
class HostTasks {
 public:
  HostTasks(Timeline& timeline, Reports& reports) : timeline_(timeline), reports_(reports) {}
  /// Waits for the tasks.
  ~HostTasks();

  void add(HostFunction function);

 private:
  struct Task {
    HostFunction function;
    Reports::Position position;
    Ref<backend::Fence> earlier_work;
    Ref<HostTaskGate> gate;
  };

  void serve();
  /// Where there are no threads, waits for the earlier work and runs the task on the caller's.
  void run_at_once(Task task);
  void complete(Task& task) noexcept;
  std::optional<std::string> run(const Task& task) noexcept;

  Timeline& timeline_;
  Reports& reports_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Task> pending_;
  bool is_stopping_ = false;
  std::thread thread_;
};

/// Whether the calling thread is running a host task, or destroying its function.
bool is_in_host_task();
/// Throws if the calling thread is in a host task, where waiting for a device could wait for the task itself.
void refuse_in_host_task();
/// Drops a reference to a queue or a graph. Destroying one waits for work, so a host task leaves that to a new thread.
void release_outside_host_task(RefCounted& object) noexcept;

}  // namespace weft::runtime
