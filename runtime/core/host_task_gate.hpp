// The end of a host task, which its queue's later commands wait for.
#pragma once

#include "runtime/backends/backend.hpp"

#include <condition_variable>

namespace weft::runtime {

class HostTaskGate final : public backend::Fence {
 public:
  /// `failure` is the message of what the task threw, if anything.
  void open(std::optional<std::string> failure) noexcept {
    const std::lock_guard lock(mutex_);
    failure_ = std::move(failure);
    is_open_ = true;
    opened_.notify_all();
  }

  void wait() override {
    std::unique_lock lock(mutex_);
    opened_.wait(lock, [&] { return is_open_; });
  }

  bool ready() override {
    const std::lock_guard lock(mutex_);
    return is_open_;
  }

  /// No event holds a gate, so nothing asks for its time.
  double seconds_since(const Fence& /*start*/) const override { std::terminate(); }

  std::optional<std::string> failure() {
    const std::lock_guard lock(mutex_);
    return failure_;
  }

 private:
  std::mutex mutex_;
  std::condition_variable opened_;
  bool is_open_ = false;
  std::optional<std::string> failure_;
};

}  // namespace weft::runtime
