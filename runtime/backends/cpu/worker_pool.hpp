// Spreads a range of work over the cores.
#pragma once

#include "contract/programs/cpu.hpp"
#include "runtime/core/saved_error.hpp"
#include "runtime/os/system.hpp"

#include <weft/contract/abi.hpp>

#include <array>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <vector>

namespace weft::runtime::cpu {

/// The scratch memory that one core needs to run groups.
class Workspace {
 public:
  std::byte* shared_memory() const { return shared_memory_.get() + image::cpu_slack_bytes; }
  /// Returns at least `bytes` of memory for threads' frames. Its previous contents are lost.
  std::byte* frames(std::size_t bytes);

 private:
  os::Pages shared_memory_ =
      os::make_pages(image::cpu_max_shared_bytes + 2 * image::cpu_slack_bytes, "a group's shared memory");
  os::Pages frames_{nullptr, {0}};
};

/// A parallel loop over the items 0 to `count` - 1. Each core starts on its own contiguous partition, for cache
/// locality, and then steals work from the other partitions.
class Job {
 public:
  /// A core takes at most `max_batch` items at a time, and towards the end as few as `min_batch`, so that all cores
  /// finish together. If `max_batch` is 1, all cores share one partition, and an item may wait for an earlier one.
  Job(std::uint64_t count, std::uint64_t min_batch, std::uint64_t max_batch)
      : count_(count), min_batch_(min_batch), max_batch_(max_batch) {}
  virtual ~Job() = default;

 private:
  friend class WorkerPool;

  virtual void run(Workspace& workspace, std::uint64_t first, std::uint64_t end) = 0;

  struct alignas(128) Partition {
    /// `next` is accessed atomically. Left uninitialised, since most jobs use few partitions.
    std::uint64_t next, end;
  };

  void divide(std::uint64_t cores);
  /// Returns false if it stopped early, because `most_urgent` is not null and has risen above the job's priority.
  bool work_through(Partition& partition, Workspace& workspace, const std::atomic<priority>* most_urgent);
  void abandon();

  std::array<Partition, 64> partitions_;
  const std::uint64_t count_, min_batch_, max_batch_;
  std::uint64_t partition_count_ = 0, batches_per_partition_ = 0;
  std::atomic<std::uint32_t> participants_ = 0;  ///< changes under the pool's lock
  priority priority_ = priority::normal;
  SavedError problem_;
};

/// Worker threads that start when a job first needs them, sleep soon after the last job, and never exit. Never
/// destroyed.
class WorkerPool {
 public:
  explicit WorkerPool(std::uint32_t cores) : cores_(cores) {}

  std::uint32_t cores() const { return cores_; }

  /// Runs a job to completion on the calling thread and, if `in_parallel`, on the workers too. Between batches, the
  /// workers leave it for any job of a higher priority. Thread-safe.
  void run(Job& job, bool in_parallel, priority level = priority::normal);
  /// Runs a job whose items wait for each other. It has at most `cores()` items, in batches of one.
  void run_together(Job& job, priority level);

 private:
  void serve(std::uint32_t worker_index);
  void participate(Job& job, std::uint32_t worker_index, std::unique_lock<std::mutex>& lock);
  void publish_open_jobs();

  const std::uint32_t cores_;
  std::mutex running_together_;  ///< two such jobs could each hold the workers that the other needs
  std::mutex mutex_;
  std::condition_variable job_posted_;
  std::condition_variable job_left_;
  std::uint32_t workers_ = 0;
  std::vector<Job*> open_jobs_;  ///< by priority, and then by age
  std::atomic<priority> most_urgent_ = priority::low;
  std::atomic<bool> has_open_jobs_ = false;  ///< for threads that spin without the lock
  /// Not thread-local, since a static queue's destructor runs jobs after thread-local objects are destroyed.
  std::vector<std::unique_ptr<Workspace>> spare_workspaces_;
};

/// The pool as one stream uses it.
struct Workers {
  void run(Job& job, bool in_parallel) const { pool.run(job, in_parallel, level); }
  void run_together(Job& job) const { pool.run_together(job, level); }

  WorkerPool& pool;
  priority level;
};

}  // namespace weft::runtime::cpu
