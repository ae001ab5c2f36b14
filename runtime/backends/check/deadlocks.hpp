// Detects a launch that can never end: memory has stopped changing, and every thread is blocked or repeats its state.
#pragma once

#include "runtime/backends/check/object.hpp"
#include "runtime/backends/check/queue_order.hpp"
#include "runtime/backends/check/thread.hpp"

#include <chrono>

namespace weft::runtime::check {

/// Inactive until threads have polled for some scheduling rounds in which no thread started or ended. It then samples
/// thread states over windows of rounds, and doubles the window until it covers a whole cycle of each thread.
class DeadlockDetector {
 public:
  explicit DeadlockDetector(const QueueOrder& order) : order_(order) {}

  bool is_watching() const { return window_ != 0; }
  bool has_found_deadlock() const { return has_found_; }

  void note_progress();
  /// Notes that every resident group has run once more.
  void end_round();

  // The next three functions are called by the running thread, and only while `is_watching`.
  void before_access(const Object& object, Address address, std::uint64_t bytes, bool writes);
  void before_suspending(const Thread& thread);
  /// Clears the stack that a hook used, whose leftovers would otherwise change the hash of the kernel's next frames.
  static void after_hook();

 private:
  /// A thread's first state in the window.
  struct Sample {
    std::size_t hash;
    bool has_recurred;
  };

  /// Counts the last write as progress if it changed memory. A failed attempt to take a lock does not.
  void settle_last_write();
  bool outside_help_is_overdue() const;

  const QueueOrder& order_;
  std::uint64_t rounds_ = 0;        ///< since the last progress, or in this window
  std::uint64_t quiet_rounds_ = 8;  ///< rounds without progress before watching starts
  std::uint64_t window_ = 0;
  int stuck_windows_ = 0;
  std::unordered_map<const Thread*, Sample> samples_;
  std::chrono::steady_clock::time_point watching_since_;
  bool polls_buffer_ = false, has_found_ = false;

  Address written_ = 0;
  std::string overwritten_;
};

}  // namespace weft::runtime::check
