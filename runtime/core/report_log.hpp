// What a queue's kernels have reported, and who has been told of each failure.
#pragma once

#include "runtime/memory/staging.hpp"

#include <deque>

namespace weft::runtime {

/// Unlike `std::thread::id`, it is never given to a later thread.
using ThreadNumber = std::uint64_t;
ThreadNumber this_thread_number();

/// Other queues refer to a log, and a log to nothing but its own fences, so no references form a cycle.
class ReportLog : public Counted {
 public:
  /// How many snapshots are before a point in the queue.
  using Point = std::uint64_t;

  /// Downloads that are in the stream. Either slot may be empty.
  struct Snapshot {
    Point point = 0;
    Staging::Slot failure;
    ThreadNumber launcher = 0;  ///< of every kernel that may have written `failure`
    Staging::Slot output;
    Ref<backend::Fence> fence;  ///< none if a blocking call took it, which will itself read it
  };

  /// The failures that reach some queue: those up to a point, but for any that had been thrown by a certain time.
  struct Extent {
    Point through = 0;
    std::uint64_t time = 0;
    ThreadNumber waiter = 0;  ///< made that queue wait for them; 0 on the log's own queue
  };

  /// A blocking call: its queue's number, and its thread.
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

  /// Keeps the pinned memory bounded for a program that never waits. Waits only if very many are unfinished.
  void read_finished_snapshots();
  /// The stream has passed `point`: prints the output before it, and notes the failures.
  void read_through(Point point);

  /// What an event at `point` passes on, if it is recorded now. Nothing if no failure can be among it.
  std::optional<Extent> extent_at(Point point);
  /// Whether the extent may yet give the listener a failure. Thread 0 stands for one that has no part in it.
  bool may_reach(const Extent& extent, Listener listener);
  /// The stream has passed the extent. Gives the first failure that the listener is owed, which stands for the rest.
  /// Each is owed to the first call on a queue, and to the thread that launched it or made the queue wait for it.
  std::optional<std::string> take_failure(const Extent& extent, Listener listener);

  /// Prints the first failure that was never thrown. The exit status is then not 0, unless it is thrown after all.
  void print_unseen(const char* occasion);

 private:
  struct Failure {
    Point point;
    ThreadNumber launcher;
    std::string message;
    std::uint64_t thrown_at = 0;
    std::vector<Listener> told = {};
    bool is_printed = false;
  };

  static bool is_owed(const Failure& failure, const Extent& extent, Listener listener);
  bool has_unread_through(Point point) const { return !snapshots_.empty() && snapshots_.front().point <= point; }
  void read_snapshots(Point point);
  void keep(Failure failure);

  const bool prints_;
  std::mutex mutex_;
  std::deque<Snapshot> snapshots_;
  std::size_t pending_outputs_ = 0;
  std::vector<Failure> failures_;  ///< oldest first
  std::uint64_t time_ = 0;         ///< counts the failures that have been thrown
};

}  // namespace weft::runtime
