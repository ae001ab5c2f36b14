// Brings a queue's kernel failures and printf output to the host.
#pragma once

#include "runtime/core/upstream.hpp"

namespace weft::runtime {

/// Kernels write to two areas of device memory. Wherever the host may come to wait, a snapshot
/// downloads and clears those that a kernel may have written; so other kernels cost nothing, and a
/// failure belongs to a known point of the queue. There is also a snapshot wherever another thread
/// takes over launching kernels that can fail, so that a failure belongs to one thread.
class Reports : public Counted {
 public:
  enum class Output : std::uint8_t { printed, dropped };

  /// A point in the queue, with what it has waited for by then.
  struct Position {
    ReportLog::Point point = 0;
    Upstream upstream = {};
    std::uint64_t waits = 0;                    ///< how many have added to `upstream`
    std::optional<ReportLog::Extent> own = {};  ///< what an event passes on of this queue's failures
  };

  Reports(Device& device, Ref<Timeline> timeline, Output output);

  Device& device() const { return device_; }
  Timeline& timeline() const { return *timeline_; }
  ReportLog& log() const { return *log_; }

  /// False until the queue has had a kernel that can fail or print, or has waited for one or for another device.
  bool is_used() const { return is_used_.load(std::memory_order_relaxed); }

  /// Calls `submit(failure, output)` with the addresses that kernels which can fail or print need, for it to launch
  /// them.
  template <class Submit> void around(bool can_fail, bool prints, const Submit& submit) {
    std::unique_lock lock(mutex_);
    const bool has_switched = can_fail && switch_launcher();
    submit(can_fail ? prepare(failure_) : 0, prints ? prepare(output_) : 0);
    lock.unlock();
    if (has_switched) log_->read_finished_snapshots();
  }

  /// For a caller that will finish the stream next.
  Position snapshot();
  /// A snapshot, and a fence behind it. Waits only if very many snapshots are unfinished.
  std::pair<Position, Timeline::Mark> snapshot_and_mark();
  /// The stream has been made to wait for that position of another queue.
  void inherit(const Reports& other, const Position& position);

  /// The stream has passed the position: prints the output before it, and throws the first failure
  /// before it that this call is owed. That failure stands for the others before it too.
  void deliver(const Position& position);

  /// Whether kernels may have reported something that no blocking call is about to read.
  bool has_unclaimed();
  /// Finishes the stream and reads all into the log, but throws no kernel's failure.
  void collect();

  /// Gives back the device memory. The queue will submit nothing more.
  void close();

 private:
  /// Device memory that is allocated when a kernel first needs it.
  struct Area {
    std::size_t bytes;
    Address address = 0;
    bool dirty = false;
  };

  Address prepare(Area& area);
  /// Gives whether that took a snapshot.
  bool switch_launcher();
  void take_snapshot(bool with_output);

  Device& device_;
  const Ref<Timeline> timeline_;
  const Ref<ReportLog> log_;
  const std::uint64_t number_;
  std::atomic<bool> is_used_ = false;

  /// Also keeps launches from coming between a download and its clearing. Taken before any log's.
  std::mutex mutex_;
  Area failure_{sizeof(image::FailureRecord)};
  Area output_{sizeof(image::OutputHeader) + image::output_capacity * sizeof(std::uint32_t)};
  ThreadNumber launcher_ = 0;
  Position latest_;
};

}  // namespace weft::runtime
