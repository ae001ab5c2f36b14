#include "runtime/backends/common/submission_ring.hpp"

#include "runtime/os/system.hpp"

namespace weft::runtime::backend {

void SubmissionRing::start(const char* thread_name) {
  background_ = os::start_thread(thread_name, [this] { run_background(); });
}

void SubmissionRing::hold_for(Ref<Fence> fence) {
  Lock lock(mutex_);
  open_for_dependency(lock);
  prepare_to_hold(open_number());
  batch(open_number()).held_for = std::move(fence);
  last_held_ = count_command(false);
}

void SubmissionRing::wait_until_released() {
  Lock lock(mutex_);
  wait_until_submitted(lock, last_held_);
}

BatchNumber SubmissionRing::flush() {
  const Lock lock(mutex_);
  close_through(open_number());
  return last_work_;
}

void SubmissionRing::flush_through(BatchNumber number) {
  const Lock lock(mutex_);
  close_through(number);
}

bool SubmissionRing::is_submitted(BatchNumber number) {
  const Lock lock(mutex_);
  return submitted_ >= number;
}

bool SubmissionRing::is_finished(BatchNumber number) {
  const Lock lock(mutex_);
  if (retired_ < number) {
    failure_.throw_if_any();
    retire_finished();
  }
  check_results();
  return retired_ >= number;
}

void SubmissionRing::wait_until_finished(BatchNumber number) {
  Lock lock(mutex_);
  wait_until_retired(lock, number);
  check_results();
}

std::optional<watchdog::Work> SubmissionRing::combine(std::span<const watchdog::Work> works) {
  const Lock lock(mutex_);
  retire_finished();
  watchdog::Load load;
  for (const watchdog::Work& each : works) {
    const watchdog::Work work = estimator_.estimate(each);
    if (work.untimed != 0 || !load.has_room_for(work)) return std::nullopt;
    load.add(work);
  }
  return watchdog::Work{.time = load.time, .commands = load.commands};
}

void SubmissionRing::stop() noexcept {
  Lock lock(mutex_);
  try {
    wait_until_retired(lock, is_open_ ? open_number() : closed_);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the queue's last wait has reported it
  }
  stopping_ = true;
  lock.unlock();
  wake_background_.notify_one();
  background_.join();
  lock.lock();
  // After a failure, the batches of two streams may still hold references to each other.
  for (Batch& each : batches_) each = {};
  release_resources();
}

bool SubmissionRing::open(Lock& lock) {
  check_can_record();
  failure_.throw_if_any();
  while (!is_open_ && closed_ - retired_ == batches_.size()) wait_until_retired(lock, retired_ + 1);
  if (is_open_) return false;
  retire_finished();
  check_results();
  begin(open_number());
  is_open_ = true;
  close_by_ = Clock::now() + policy_.max_open_time;
  return retired_ == closed_;
}

void SubmissionRing::open_for_dependency(Lock& lock) {
  // Other threads may add to the batch while `open` waits for room.
  for (open(lock); last_work_ == open_number() || has_timestamp(open_number()); open(lock))
    close_through(open_number());
}

BatchNumber SubmissionRing::count_command(bool was_idle) {
  const BatchNumber number = last_work_ = open_number();
  was_idle || device_needs_work() ? close_through(number) : arm_timer();
  return number;
}

void SubmissionRing::arm_timer() {
  if (std::exchange(background_sleeps_, false)) wake_background_.notify_one();
}

void SubmissionRing::close_through(BatchNumber number) {
  if (!is_open_ || number < open_number()) return;
  is_open_ = false;
  ++closed_;
  submit_closed();
}

void SubmissionRing::submit_closed() {
  failure_.throw_if_any();
  submitted_more_.notify_all();  // The waiters wake once the lock is released.
  try {
    for (; submitted_ < closed_ && !batch(submitted_ + 1).held_for; ++submitted_) submit(submitted_ + 1);
  } catch (...) {
    failure_ = SavedError::current();
    // The caller that sees the failure may free memory that the submitted batches use, so wait for them first.
    try {
      if (retired_ < submitted_) block(submitted_, nullptr);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the first failure is the one to report
    }
    throw;
  }
  if (submitted_ < closed_ || policy_.batches_to_keep_busy != 0) wake_background_.notify_one();
}

void SubmissionRing::wait_until_submitted(Lock& lock, BatchNumber number) {
  close_through(number);
  submitted_more_.wait(lock, [&] { return submitted_ >= number || failure_; });
  if (submitted_ < number) failure_.throw_if_any();
}

void SubmissionRing::wait_until_retired(Lock& lock, BatchNumber number) {
  if (retired_ >= number) return;
  wait_until_submitted(lock, number);
  while (retired_ < number) retire_through(block(number, &lock));
}

void SubmissionRing::retire_finished() {
  if (retired_ < submitted_) retire_through(poll());
}

void SubmissionRing::retire_through(BatchNumber number) {
  for (; retired_ < number; ++retired_) {
    Batch& done = batch(retired_ + 1);
    if (const std::optional<watchdog::Seconds> time = retire(retired_ + 1)) estimator_.learn(done.load, *time);
    done = {};
  }
  if (device_needs_work()) close_through(open_number());
}

/// The background thread. It waits for the fences of held batches, and closes batches as the policy says.
void SubmissionRing::run_background() {
  Lock lock(mutex_);
  while (!stopping_) {
    try {
      run_background_once(lock);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it is in `failure_`, for the next caller
    }
  }
}

void SubmissionRing::run_background_once(Lock& lock) {
  const bool watches_device = policy_.batches_to_keep_busy != 0;
  if (!failure_ && watches_device && retired_ < submitted_) {
    wait_until_retired(lock, retired_ + 1);
  } else if (!failure_ && submitted_ < closed_) {
    Batch& held = batch(submitted_ + 1);
    const Ref<Fence> fence = held.held_for;
    lock.unlock();
    fence->wait_ignoring_failure();
    lock.lock();
    held.held_for = {};
    submit_closed();
  } else if (failure_ || watches_device || !is_open_) {
    background_sleeps_ = true;
    wake_background_.wait(lock);
    background_sleeps_ = false;
  } else if (const Clock::time_point deadline = close_by_; Clock::now() < deadline) {
    wake_background_.wait_until(lock, deadline);
  } else {
    close_through(open_number());
  }
}

}  // namespace weft::runtime::backend
