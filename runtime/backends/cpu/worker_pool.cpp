#include "runtime/backends/cpu/worker_pool.hpp"

#include "runtime/memory/address.hpp"

#include <algorithm>
#include <chrono>

namespace weft::runtime::cpu {
namespace {

/// How long an idle worker spins. Waking a thread takes about this long, so the next job of a series should find it
/// awake.
constexpr std::chrono::microseconds watch_time(100);
/// A core's batch is at most its share of the remaining items divided by this.
constexpr std::uint64_t batches_per_core = 4;

/// Spins without the lock until `happened()` or for `spin_time`, and returns with the lock held.
template <class Test> void watch(std::unique_lock<std::mutex>& lock, const Test& happened) {
  if (happened()) return;
  lock.unlock();
  const auto end = std::chrono::steady_clock::now() + watch_time;
  while (!happened() && std::chrono::steady_clock::now() < end) std::this_thread::yield();
  lock.lock();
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
  share_count_ = most_ == 1 ? 1 : std::min<std::uint64_t>(cores, shares_.size());
  batches_per_share_ = batches_per_core * divide_up(cores, share_count_);
  const std::uint64_t each = divide_up(divide_up(count_, least_), share_count_) * least_;
  for (std::uint64_t i = 0; i < share_count_; ++i)
    shares_[i] = {std::min(i * each, count_), std::min((i + 1) * each, count_)};
}

void Job::work_through(Share& share, Workspace& workspace) {
  for (;;) {
    const std::uint64_t reached = __atomic_load_n(&share.next, __ATOMIC_RELAXED);
    if (reached >= share.end) return;
    const std::uint64_t batch = std::clamp((share.end - reached) / batches_per_share_, least_, most_);
    const std::uint64_t first = __atomic_fetch_add(&share.next, batch, __ATOMIC_RELAXED);
    if (first < share.end) run(workspace, first, std::min(first + batch, share.end));
  }
}

void Job::abandon() {
  for (std::uint64_t i = 0; i < share_count_; ++i) __atomic_store_n(&shares_[i].next, shares_[i].end, __ATOMIC_RELAXED);
}

void WorkerPool::run(Job& job, bool share) {
  const std::uint64_t helpers = share ? std::min<std::uint64_t>(divide_up(job.count_, job.least_), cores_) - 1 : 0;
  job.divide(helpers + 1);
  std::unique_lock lock(mutex_);
  if (helpers != 0) {
    for (; workers_ < helpers; ++workers_)
      os::start_thread("weft worker", [this, place = workers_ + 1] { serve(place); }).detach();
    open_jobs_.push_back(&job);
    has_open_jobs_ = true;
    if (helpers == workers_) {
      job_posted_.notify_all();
    } else {
      for (std::uint64_t i = 0; i < helpers; ++i) job_posted_.notify_one();
    }
  }
  take_part(job, 0, lock);
  watch(lock, [&] { return job.participants_ == 0; });
  job_left_.wait(lock, [&] { return job.participants_ == 0; });
  job.problem_.throw_if_any();
}

void WorkerPool::serve(std::uint32_t place) {
  std::unique_lock lock(mutex_);
  for (;;) {
    watch(lock, [&] { return has_open_jobs_.load(); });
    job_posted_.wait(lock, [&] { return !open_jobs_.empty(); });
    Job& job = *open_jobs_.front();
    take_part(job, place, lock);
    if (job.participants_ == 0) job_left_.notify_all();
  }
}

/// Runs a job's batches, without the lock, until none is left to start.
void WorkerPool::take_part(Job& job, std::uint32_t place, std::unique_lock<std::mutex>& lock) {
  std::unique_ptr<Workspace> workspace;
  if (!spare_workspaces_.empty()) {
    workspace = std::move(spare_workspaces_.back());
    spare_workspaces_.pop_back();
  }
  ++job.participants_;
  lock.unlock();
  try {
    if (!workspace) workspace = std::make_unique<Workspace>();
    for (std::uint64_t i = 0; i < job.share_count_; ++i)
      job.work_through(job.shares_[(place + i) % job.share_count_], *workspace);
    lock.lock();
    spare_workspaces_.push_back(std::move(workspace));
  } catch (...) {
    if (!lock) lock.lock();
    job.abandon();
    job.problem_ = SavedError::current();
  }
  --job.participants_;
  std::erase(open_jobs_, &job);
  has_open_jobs_ = !open_jobs_.empty();
}

}  // namespace weft::runtime::cpu
