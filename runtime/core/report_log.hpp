// The failures and output that a queue's kernels have reported, and which callers have seen each failure.
#pragma once

#include "runtime/core/host_task_gate.hpp"
#include "runtime/memory/staging.hpp"

#include <deque>

namespace weft::runtime {

/// Identifies a host thread. Unlike `std::thread::id`, a number is never reused.
using ThreadNumber = std::uint64_t;
ThreadNumber this_thread_number();

/// One queue's log of kernel failures. Other queues hold references to it, and it holds only its own fences, so
/// references form no cycle.
class ReportLog : public RefCounted {
 public:
  /// A position in the queue, measured as the number of snapshots before it.
  using Point = std::uint64_t;

  /// Queued downloads of the failure record and the printf output, either of which may be empty, or a host task.
  struct Snapshot {
    Point point = 0;
    Staging::Slot failure;
    ThreadNumber launcher = 0;  ///< the thread that launched every kernel that may have written `failure`
    Staging::Slot output;
    Ref<backend::Fence> fence;  ///< null if a blocking call took the snapshot and will read it
    Ref<HostTaskGate> host_task = {};
  };

  /// The failures that propagate to a queue: all up to the point `through`, except those already thrown at `time`.
  struct FailureRange {
    Point through = 0;
    std::uint64_t time = 0;
    ThreadNumber waiter = 0;  ///< the thread that made the receiving queue wait; 0 on the log's own queue
  };

  /// Identifies a blocking call by its queue's number and its thread.
  struct Listener {
    friend bool operator==(const Listener&, const Listener&) = default;

    std::uint64_t queue;
    ThreadNumber thread;
  };

  explicit ReportLog(bool prints) : prints_(prints) {}

  void add(Snapshot snapshot);
  void set_fence(Point point, const Ref<backend::Fence>& fence);
  /// Whether a snapshot is unread, and no blocking call is about to read it.
  bool has_unclaimed_snapshots();

  /// Reads the snapshots that have finished, which bounds the pinned memory of a program that never waits. Blocks only
  /// if too many are pending.
  void read_finished_snapshots();
  /// Prints the output and records the failures before `point`, which the stream must have passed.
  void read_through(Point point);

  /// Returns the failures that an event recorded now at `point` would propagate, or nothing if there can be none.
  std::optional<FailureRange> range_at(Point point);
  /// Returns whether the range may still have a failure for the listener. Thread 0 stands for a thread that neither
  /// launched the kernel nor waited for it.
  bool may_reach(const FailureRange& range, Listener listener);
  /// Reads through the range, which the stream must have passed, and returns whether it has any failure.
  bool has_failure(const FailureRange& range);
  /// Returns one failure in the range that the listener must see, and marks them all as seen. The stream must have
  /// passed the range. Each failure is thrown by the first blocking call on a queue, and also to the thread that
  /// launched the kernel or made the queue wait for it.
  std::optional<std::string> take_failure(const FailureRange& range, Listener listener);

  /// Prints the first failure that was never thrown. The exit status becomes non-zero, unless the failure is thrown
  /// later.
  void print_unseen(const char* occasion);

 private:
  struct Failure {
    Point point;
    ThreadNumber launcher;
    std::string message;
    std::uint64_t thrown_at = 0;
    std::vector<Listener> notified = {};
    bool is_printed = false;
  };

  static bool is_in_range(const Failure& failure, const FailureRange& range);
  static bool must_report(const Failure& failure, const FailureRange& range, Listener listener);
  bool has_unread_through(Point point) const { return !snapshots_.empty() && snapshots_.front().point <= point; }
  void read_snapshots(Point point);
  void keep(Failure failure);

  const bool prints_;
  std::mutex mutex_;
  std::deque<Snapshot> snapshots_;
  std::size_t pending_outputs_ = 0;
  std::vector<Failure> failures_;  ///< oldest first
  std::uint64_t time_ = 0;         ///< a logical clock that counts the failures thrown
};

}  // namespace weft::runtime
