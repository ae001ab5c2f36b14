// What orders the commands of different queues, other than events: the waits of the host.
#pragma once

#include "runtime/backends/check/command_history.hpp"

#include <atomic>
#include <mutex>

namespace weft::runtime::check {

/// A wait by any of the host's threads counts for all of them, since nothing shows how those are synchronised.
class QueueOrder {
 public:
  /// The commands that the host has seen finish, which whatever it submits now follows.
  Knowledge finished() {
    const std::lock_guard lock(mutex_);
    return finished_;
  }

  void note_finished(const Knowledge& commands) {
    const std::lock_guard lock(mutex_);
    finished_ |= commands;
  }

  /// A queue has waited for another device, which may have waited in turn for any command that was seen to finish.
  void note_wait_for_other_device() {
    const std::lock_guard lock(mutex_);
    through_other_devices_ = finished_;
  }

  /// Completes the past of a command that is about to run.
  void start(Command& command) {
    const std::lock_guard lock(mutex_);
    command.past |= through_other_devices_;
  }

  std::atomic<std::uint32_t> queues_made = 0, queues_alive = 0;

 private:
  std::mutex mutex_;
  Knowledge finished_, through_other_devices_;
};

}  // namespace weft::runtime::check
