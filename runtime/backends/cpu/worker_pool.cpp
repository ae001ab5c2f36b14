#include "runtime/backends/cpu/worker_pool.hpp"

#include "runtime/memory/address.hpp"

#include <algorithm>
#include <chrono>

namespace weft::runtime::cpu {
namespace {

/// How long an idle worker spins. Waking a thread takes about this long, so the next job of a series should find it
/// awake.
constexpr std::chrono::microseconds spin_time(100);
/// A core's batch is at most its share of the remaining items divided by this.
constexpr std::uint64_t batches_per_core = 4;

/// Takes the pool's lock. All workers want it at once when a job starts or ends, and hold it for much less time than it
/// takes to sleep and wake.
void lock_by_spinning(std::unique_lock<std::mutex>& lock) {
  if (lock.try_lock()) return;
  for (const auto end = std::chrono::steady_clock::now() + spin_time; std::chrono::steady_clock::now() < end;) {
    std::this_thread::yield();
    if (lock.try_lock()) return;
  }
  lock.lock();
}

/// Spins without the lock until `happened()` or for `spin_time`, and returns with the lock held.
template <class Test> void spin_until(std::unique_lock<std::mutex>& lock, const Test& happened) {
  if (happened()) return;
  const auto end = std::chrono::steady_clock::now() + spin_time;
  // A job that this thread saw may be over by the time that it has the lock.
  do {
    lock.unlock();
    while (!happened() && std::chrono::steady_clock::now() < end) std::this_thread::yield();
    lock_by_spinning(lock);
  } while (!happened() && std::chrono::steady_clock::now() < end);
}

}  // namespace

std::byte* Workspace::frames(std::size_t bytes) {
  bytes += std::size_t{2} * image::cpu_slack_bytes;
  if (!frames_ || frames_.get_deleter().bytes < bytes) {
    frames_ = os::make_pages(bytes, "the variables of a group's threads");
    os::prefer_huge_pages(frames_.get(), bytes, false);
  }
  return frames_.get() + image::cpu_slack_bytes;
}

void Job::divide(std::uint64_t cores) {
  partition_count_ = max_batch_ == 1 ? 1 : std::min<std::uint64_t>(cores, partitions_.size());
  batches_per_partition_ = batches_per_core * divide_up(cores, partition_count_);
  const std::uint64_t each = divide_up(divide_up(count_, min_batch_), partition_count_) * min_batch_;
  for (std::uint64_t i = 0; i < partition_count_; ++i)
    partitions_[i] = {std::min(i * each, count_), std::min((i + 1) * each, count_)};
}

bool Job::work_through(Partition& partition, Workspace& workspace, const std::atomic<priority>* most_urgent) {
  for (;;) {
    const std::uint64_t reached = __atomic_load_n(&partition.next, __ATOMIC_RELAXED);
    if (reached >= partition.end) return true;
    if (most_urgent != nullptr && most_urgent->load(std::memory_order_relaxed) > priority_) return false;
    const std::uint64_t batch = std::clamp((partition.end - reached) / batches_per_partition_, min_batch_, max_batch_);
    const std::uint64_t first = __atomic_fetch_add(&partition.next, batch, __ATOMIC_RELAXED);
    if (first < partition.end) run(workspace, first, std::min(first + batch, partition.end));
  }
}

void Job::abandon() {
  for (std::uint64_t i = 0; i < partition_count_; ++i)
    __atomic_store_n(&partitions_[i].next, partitions_[i].end, __ATOMIC_RELAXED);
}

void WorkerPool::run(Job& job, bool in_parallel, priority level) {
  const std::uint64_t helpers =
      in_parallel ? std::min<std::uint64_t>(divide_up(job.count_, job.min_batch_), cores_) - 1 : 0;
  job.divide(helpers + 1);
  job.priority_ = level;
  std::unique_lock lock(mutex_, std::defer_lock);
  lock_by_spinning(lock);
  if (helpers != 0) {
    for (; workers_ < helpers; ++workers_)
      os::start_thread("weft worker", [this, worker_index = workers_ + 1] { serve(worker_index); }).detach();
    open_jobs_.insert(std::ranges::find_if(open_jobs_, [&](const Job* each) { return each->priority_ < level; }), &job);
    publish_open_jobs();
    if (helpers == workers_) {
      job_posted_.notify_all();
    } else {
      for (std::uint64_t i = 0; i < helpers; ++i) job_posted_.notify_one();
    }
  }
  participate(job, 0, lock);
  spin_until(lock, [&] { return job.participants_ == 0; });
  job_left_.wait(lock, [&] { return job.participants_ == 0; });
  job.problem_.throw_if_any();
}

void WorkerPool::run_together(Job& job, priority level) {
  const std::lock_guard one_at_a_time(running_together_);
  run(job, true, level);
}

void WorkerPool::serve(std::uint32_t worker_index) {
  std::unique_lock lock(mutex_);
  for (;;) {
    spin_until(lock, [&] { return has_open_jobs_.load(); });
    job_posted_.wait(lock, [&] { return !open_jobs_.empty(); });
    Job& job = *open_jobs_.front();
    participate(job, worker_index, lock);
    if (job.participants_ == 0) job_left_.notify_all();
  }
}

/// Runs a job's batches, without the lock, until none is left to start or a worker is needed for a more urgent job.
void WorkerPool::participate(Job& job, std::uint32_t worker_index, std::unique_lock<std::mutex>& lock) {
  std::unique_ptr<Workspace> workspace;
  if (!spare_workspaces_.empty()) {
    workspace = std::move(spare_workspaces_.back());
    spare_workspaces_.pop_back();
  }
  ++job.participants_;
  lock.unlock();
  bool is_exhausted = true;
  try {
    if (!workspace) workspace = std::make_unique<Workspace>();
    for (std::uint64_t i = 0; i < job.partition_count_ && is_exhausted; ++i)
      is_exhausted = job.work_through(job.partitions_[(worker_index + i) % job.partition_count_], *workspace,
                                      worker_index != 0 ? &most_urgent_ : nullptr);
    lock_by_spinning(lock);
    spare_workspaces_.push_back(std::move(workspace));
  } catch (...) {
    if (!lock) lock.lock();
    job.abandon();
    job.problem_ = SavedError::current();
  }
  --job.participants_;
  if (is_exhausted) std::erase(open_jobs_, &job);
  publish_open_jobs();
}

void WorkerPool::publish_open_jobs() {
  has_open_jobs_ = !open_jobs_.empty();
  most_urgent_.store(open_jobs_.empty() ? priority::low : open_jobs_.front()->priority_, std::memory_order_relaxed);
}

}  // namespace weft::runtime::cpu
