#include "compiler/driver/jobs.hpp"

namespace weft::compiler {

Jobs::~Jobs() {
  wait();
  {
    const std::scoped_lock lock(mutex_);
    is_closing_ = true;
  }
  changed_.notify_all();
  for (llvm::thread& thread : threads_) thread.join();
}

void Jobs::add(unique_function<void()> job) {
  const std::scoped_lock lock(mutex_);
  waiting_.push_back(std::move(job));
  if (++unfinished_ > threads_.size() && threads_.size() < max_threads_)
    threads_.emplace_back(std::optional(stack_bytes), [this] { work(); });
  changed_.notify_all();
}

void Jobs::wait() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return unfinished_ == 0; });
}

void Jobs::work() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return is_closing_ || !waiting_.empty(); });
    if (waiting_.empty()) return;
    unique_function<void()> job = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    job();
    job = {};
    lock.lock();
    if (--unfinished_ == 0) changed_.notify_all();
  }
}

}  // namespace weft::compiler
