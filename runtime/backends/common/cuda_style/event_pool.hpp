// Keeps the driver's events for reuse, so that dropping a fence never calls the driver.
#pragma once

#include <mutex>
#include <vector>

namespace weft::runtime::cuda_style {

/// A free list of driver events. CUDA blocks the destruction of an event while another thread is in a copy to pageable
/// memory. That copy may be waiting for another back end's queue, whose thread is the one that drops the fence, so
/// destroying the event there could deadlock.
template <class EventHandle> class EventPool {
 public:
  /// Returns a spare event, or null if the caller must create one.
  EventHandle take() {
    const std::lock_guard lock(mutex_);
    if (spare_.empty()) {
      // Reserve now, so that `recycle` cannot fail.
      if (++count_ > spare_.capacity()) spare_.reserve(2 * count_);
      return nullptr;
    }
    EventHandle event = spare_.back();
    spare_.pop_back();
    return event;
  }

  void recycle(EventHandle event) noexcept {
    const std::lock_guard lock(mutex_);
    spare_.push_back(event);
  }

  /// Removes and returns all spare events, for the caller to destroy.
  std::vector<EventHandle> take_all() {
    const std::lock_guard lock(mutex_);
    std::vector<EventHandle> unused = spare_;
    count_ -= unused.size();
    spare_.clear();
    return unused;
  }

 private:
  std::mutex mutex_;
  std::vector<EventHandle> spare_;
  std::size_t count_ = 0;  ///< an upper bound on the number of events that exist
};

}  // namespace weft::runtime::cuda_style
