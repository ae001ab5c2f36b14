// Keeps the driver's events for reuse, so that dropping a fence never calls the driver.
#pragma once

#include "runtime/backends/cuda_style/context.hpp"

#include <mutex>
#include <vector>

namespace weft::runtime::cuda_style {

/// CUDA destroys no event while another thread is inside a copy to pageable memory. That copy may be waiting
/// for another back end's queue, whose own thread is the one that drops the fence.
template <class Driver> class EventPool {
 public:
  using EventHandle = Driver::EventHandle;

  EventHandle take(const Context<Driver>& context) {
    std::unique_lock lock(mutex_);
    EventHandle event = nullptr;
    if (!spare_.empty()) {
      event = spare_.back();
      spare_.pop_back();
      return event;
    }
    // There is always room to give it back.
    if (++count_ > spare_.capacity()) spare_.reserve(2 * count_);
    context_ = &context;
    lock.unlock();
    context.call("create an event", &Driver::create_event, &event, Driver::event_default);
    return event;
  }

  void give_back(EventHandle event) noexcept {
    const std::lock_guard lock(mutex_);
    spare_.push_back(event);
  }

  void trim() {
    std::unique_lock lock(mutex_);
    const std::vector<EventHandle> unused = spare_;
    const Context<Driver>* const context = context_;
    count_ -= unused.size();
    spare_.clear();
    lock.unlock();
    for (EventHandle event : unused) context->try_call(&Driver::destroy_event, event);
  }

 private:
  std::mutex mutex_;
  std::vector<EventHandle> spare_;
  std::size_t count_ = 0;  ///< at least as many as exist
  const Context<Driver>* context_ = nullptr;
};

}  // namespace weft::runtime::cuda_style
