// A point in a cpu stream.
#pragma once

#include "runtime/backends/backend.hpp"
#include "runtime/core/saved_error.hpp"

#include <chrono>
#include <condition_variable>
#include <optional>

namespace weft::runtime::cpu {

class Fence final : public backend::Fence {
 public:
  /// Signals the fence. `problem` is why an earlier command could not run, if any.
  void reach(SavedError problem) {
    const std::lock_guard lock(mutex_);
    time_ = std::chrono::steady_clock::now();
    problem_ = std::move(problem);
    reached_.notify_all();
  }

  void wait() override {
    std::unique_lock lock(mutex_);
    reached_.wait(lock, [&] { return time_.has_value(); });
    problem_.throw_if_any();
  }

  bool ready() override {
    const std::lock_guard lock(mutex_);
    return time_.has_value();
  }

  double seconds_since(const backend::Fence& start) const override {
    return std::chrono::duration<double>(*time_ - *static_cast<const Fence&>(start).time_).count();
  }

 private:
  std::mutex mutex_;
  std::condition_variable reached_;
  std::optional<std::chrono::steady_clock::time_point> time_;
  SavedError problem_;
};

}  // namespace weft::runtime::cpu
