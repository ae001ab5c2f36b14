// Tells when a launch can never end: memory has stopped changing, and each thread waits or keeps repeating its state.
#pragma once

#include "runtime/backends/check/object.hpp"
#include "runtime/backends/check/queue_order.hpp"
#include "runtime/backends/check/thread.hpp"

#include <chrono>

namespace weft::runtime::check {

/// Costs nothing until threads have polled for some rounds in which no thread started or ended. From then on it looks
/// at windows of rounds, which grow until they hold a whole cycle of each thread.
class DeadlockDetector {
 public:
  explicit DeadlockDetector(const QueueOrder& order) : order_(order) {}

  bool is_watching() const { return window_ != 0; }
  bool has_found_deadlock() const { return has_found_; }

  void note_progress();
  /// Each resident group has had a turn.
  void end_round();

  // These three are for the running thread, and only while `is_watching`.
  void before_access(const Object& object, Address address, std::uint64_t bytes, bool writes);
  void before_suspending(const Thread& thread);
  /// Wipes what a hook has left on the stack, which would otherwise show in the frames of the kernel's next call.
  static void after_hook();

 private:
  /// A thread's first state in the window.
  struct Sample {
    std::size_t hash;
    bool has_recurred;
  };

  /// A write counts as progress only if it changes something, and a failed attempt on a lock does not.
  void settle_last_write();
  bool outside_help_is_overdue() const;

  const QueueOrder& order_;
  std::uint64_t rounds_ = 0;        ///< since the last progress, or in this window
  std::uint64_t quiet_rounds_ = 8;  ///< without progress, before it starts to watch
  std::uint64_t window_ = 0;
  int stuck_windows_ = 0;
  std::unordered_map<const Thread*, Sample> samples_;
  std::chrono::steady_clock::time_point watching_since_;
  bool polls_buffer_ = false, has_found_ = false;

  Address written_ = 0;
  std::string overwritten_;
};

}  // namespace weft::runtime::check
