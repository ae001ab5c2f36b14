// Tracks how the host's waits order the commands of different queues.
#pragma once

#include "runtime/backends/check/command_history.hpp"

#include <atomic>
#include <mutex>

namespace weft::runtime::check {

/// A wait by any host thread counts for all of them, since the checker cannot see how host threads synchronise.
class QueueOrder {
 public:
  /// Returns the commands that the host has seen finish. They happen before anything that it submits now.
  VectorClock finished() {
    const std::lock_guard lock(mutex_);
    return finished_;
  }

  void note_finished(const VectorClock& commands) {
    const std::lock_guard lock(mutex_);
    finished_ |= commands;
  }

  /// Notes that a queue waited for another device, which may itself have waited for any command that was seen to
  /// finish.
  void note_wait_for_other_device() {
    const std::lock_guard lock(mutex_);
    through_other_devices_ = finished_;
  }

  /// Completes the vector clock of a command that is about to run.
  void start(Command& command) {
    const std::lock_guard lock(mutex_);
    command.clock |= through_other_devices_;
  }

  std::atomic<std::uint32_t> queues_made = 0, queues_alive = 0;

 private:
  std::mutex mutex_;
  VectorClock finished_, through_other_devices_;
};

}  // namespace weft::runtime::check
