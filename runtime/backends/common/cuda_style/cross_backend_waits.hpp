// Makes a CUDA or HIP stream wait for a fence of another back end.
#pragma once

#include "runtime/backends/common/cuda_style/context.hpp"
#include "runtime/os/system.hpp"
#include "runtime/os/thread_sanitizer.hpp"

#include <condition_variable>
#include <deque>

namespace weft::runtime::cuda_style {

/// The stream waits on the device for a counter in host memory, which a helper thread increments as each fence is
/// reached.
///
/// A host callback that blocked would be simpler. But these drivers run all of a process's callbacks on one thread, so
/// it could prevent the very callback that it waits for from starting.
template <class Driver> class CrossBackendWaits {
 public:
  explicit CrossBackendWaits(const Context<Driver>& context) : context_(context) {}

  ~CrossBackendWaits() {
    std::unique_lock lock(mutex_);
    is_stopping_ = true;
    lock.unlock();
    changed_.notify_one();
    if (counter_.joinable()) counter_.join();
    if (word_ != nullptr) context_.recycle(word_);
  }

  /// Makes the stream wait for the fence. Returns false if the driver cannot wait on a memory word.
  bool add(Driver::StreamHandle stream, const Ref<backend::Fence>& fence) {
    // The driver may block when the stream is full, and the counting thread must be able to go on meanwhile.
    const std::lock_guard one_at_a_time(adding_);
    if (word_ == nullptr) word_ = context_.take_word();
    if (!counter_.joinable()) counter_ = os::start_thread("weft events", [this] { count(); });
    if (added_ == INT32_MAX) {  // The drivers differ in how they compare larger values.
      context_.call("wait for a queue", &Driver::finish_stream, stream);
      std::atomic_ref(*word_).store(added_ = 0);
    }
    std::unique_lock lock(mutex_);
    fences_.push_back(fence);
    lock.unlock();
    changed_.notify_one();
    const auto result = context_.try_call(&Driver::wait_for_word, stream, word_, ++added_);
    if (result == Driver::Result::not_supported || result == Driver::Result::invalid_value) return false;
    context_.check(result, "wait for an event");
    return true;
  }

 private:
  void count() {
    std::unique_lock lock(mutex_);
    for (;; lock.lock()) {
      changed_.wait(lock, [&] { return is_stopping_ || !fences_.empty(); });
      if (fences_.empty()) return;
      const Ref<backend::Fence> fence = std::move(fences_.front());
      fences_.pop_front();
      lock.unlock();
      fence->wait_ignoring_failure();
      note_release(word_);
      std::atomic_ref(*word_).fetch_add(1);
    }
  }

  const Context<Driver>& context_;

  std::mutex adding_;
  std::uint32_t* word_ = nullptr;
  std::uint32_t added_ = 0;
  std::thread counter_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Ref<backend::Fence>> fences_;
  bool is_stopping_ = false;
};

}  // namespace weft::runtime::cuda_style
