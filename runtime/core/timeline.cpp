#include "runtime/core/timeline.hpp"

#include "runtime/os/thread_sanitizer.hpp"

namespace weft::runtime {

// Another thread's `poll` may have recorded a fence after the queue's last wait.
Timeline::~Timeline() {
  if (polled_.fence) polled_.fence->wait_ignoring_failure();
}

Timeline::Mark Timeline::mark() {
  const std::uint64_t count = submitted();
  return {stream_->record(), count};
}

std::uint64_t Timeline::finished() const {
  const std::uint64_t count = finished_.load(std::memory_order_acquire);
  note_acquire(&finished_);
  return count;
}

void Timeline::finish() {
  const std::uint64_t count = submitted();
  front_.finish();
  note_finished(count);
}

void Timeline::poll() {
  const std::unique_lock lock(poll_mutex_, std::try_to_lock);
  const std::uint64_t count = submitted();
  if (!lock || count <= finished()) return;
  if (stream_->idle()) return note_finished(count);
  if (polled_.count > finished()) {
    if (!polled_.fence->ready()) return;
    note_finished(polled_.count);
  }
  polled_ = mark();
}

void Timeline::wait_for_polled() {
  std::unique_lock lock(poll_mutex_);
  const Mark polled = polled_;
  lock.unlock();
  if (polled.count <= finished()) return;
  polled.fence->wait();
  note_finished(polled.count);
}

void Timeline::note_finished(std::uint64_t count) {
  note_release(&finished_);
  std::uint64_t known = finished();
  while (known < count && !finished_.compare_exchange_weak(known, count)) {
  }
}

}  // namespace weft::runtime
