#include "runtime/backends/cpu/worker_pool.hpp"

#include "runtime/address.hpp"

#include <algorithm>

namespace weft::runtime::cpu {

void WorkerPool::run(Job& job, bool share) {
  const std::uint64_t helpers = share ? std::min<std::uint64_t>(divide_up(job.count_, job.batch_), cores_) - 1 : 0;
  std::unique_lock lock(mutex_);
  if (helpers != 0) {
    for (; workers_ < helpers; ++workers_) start_thread("weft worker", [this] { serve(); }).detach();
    open_jobs_.push_back(&job);
    if (helpers == workers_) {
      job_posted_.notify_all();
    } else {
      for (std::uint64_t i = 0; i < helpers; ++i) job_posted_.notify_one();
    }
  }
  take_part(job, lock);
  job_left_.wait(lock, [&] { return job.participants_ == 0; });
  if (job.problem_) std::rethrow_exception(job.problem_);
}

void WorkerPool::serve() {
  std::unique_lock lock(mutex_);
  for (;;) {
    job_posted_.wait(lock, [&] { return !open_jobs_.empty(); });
    Job& job = *open_jobs_.front();
    take_part(job, lock);
    if (job.participants_ == 0) job_left_.notify_all();
  }
}

/// Runs batches, without the lock, until none is left to start.
void WorkerPool::take_part(Job& job, std::unique_lock<std::mutex>& lock) {
  std::unique_ptr<Workspace> workspace;
  if (!spare_workspaces_.empty()) {
    workspace = std::move(spare_workspaces_.back());
    spare_workspaces_.pop_back();
  }
  ++job.participants_;
  lock.unlock();
  try {
    if (!workspace) workspace = std::make_unique<Workspace>();
    for (std::uint64_t first = 0; (first = job.next_.fetch_add(job.batch_, std::memory_order_relaxed)) < job.count_;)
      job.run(*workspace, first, std::min(first + job.batch_, job.count_));
    lock.lock();
    spare_workspaces_.push_back(std::move(workspace));
  } catch (...) {
    if (!lock) lock.lock();
    job.next_ = job.count_;
    job.problem_ = std::current_exception();
  }
  --job.participants_;
  std::erase(open_jobs_, &job);
}

}  // namespace weft::runtime::cpu
