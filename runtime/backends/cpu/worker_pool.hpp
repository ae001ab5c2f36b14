// Spreads a range of work over the cores.
#pragma once

#include "runtime/backends/cpu/fibers.hpp"

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <vector>

namespace weft::runtime::cpu {

/// What one core needs to run groups.
struct Workspace {
  Pages shared_memory = make_pages(image::cpu_max_shared_bytes, "a group's shared memory");
  Fibers group;
};

/// The items 0 to `count` - 1. They are started in increasing order, so one may wait for an earlier one.
class Job {
 public:
  Job(std::uint64_t count, std::uint64_t batch) : count_(count), batch_(batch) {}
  virtual ~Job() = default;

 private:
  friend class WorkerPool;

  virtual void run(Workspace& workspace, std::uint64_t first, std::uint64_t end) = 0;

  const std::uint64_t count_;
  const std::uint64_t batch_;  ///< how many items a core takes at once
  std::atomic<std::uint64_t> next_ = 0;
  std::uint32_t participants_ = 0;
  std::exception_ptr problem_;
};

/// Threads that start with the first job for them, sleep between jobs, and never end. Never destroyed.
class WorkerPool {
 public:
  explicit WorkerPool(std::uint32_t cores) : cores_(cores) {}

  std::uint32_t cores() const { return cores_; }

  /// Runs a job to its end: on the calling thread and, with `share`, on the workers too.
  /// Several threads may call it at once.
  void run(Job& job, bool share);

 private:
  void serve();
  void take_part(Job& job, std::unique_lock<std::mutex>& lock);

  const std::uint32_t cores_;
  std::mutex mutex_;
  std::condition_variable job_posted_;
  std::condition_variable job_left_;
  std::uint32_t workers_ = 0;
  std::vector<Job*> open_jobs_;
  /// Not thread-local: the destructor of a static queue runs jobs after those are gone.
  std::vector<std::unique_ptr<Workspace>> spare_workspaces_;
};

}  // namespace weft::runtime::cpu
