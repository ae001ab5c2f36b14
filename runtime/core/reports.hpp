// Brings a queue's kernel failures and printf output to the host.
#pragma once

#include "contract/heap.hpp"
#include "runtime/core/upstream.hpp"

namespace weft::runtime {

/// Collects the reports of one queue. Kernels write failures and printf output to two areas of device memory.
///
/// Before any point that the host may wait for, a snapshot downloads and clears the areas that a kernel may have
/// written. Kernels that neither fail nor print therefore cost nothing, and each failure belongs to a known point in
/// the queue. A snapshot is also taken when a different thread launches a kernel that can fail, so that each failure
/// belongs to one thread.
class Reports : public RefCounted {
 public:
  enum class Output : std::uint8_t { printed, dropped };

  /// A point in the queue, with the other queues that it has waited for by then.
  struct Position {
    ReportLog::Point point = 0;
    Upstream upstream = {};
    std::uint64_t waits = 0;                          ///< the number of waits that have added to `upstream`
    std::optional<ReportLog::FailureRange> own = {};  ///< this queue's failures that an event propagates
  };

  Reports(Device& device, Ref<Timeline> timeline, Output output);

  Device& device() const { return device_; }
  Timeline& timeline() const { return *timeline_; }
  ReportLog& log() const { return *log_; }

  /// False until the queue has launched or waited for a kernel that can fail or print, or has waited for another
  /// device.
  bool is_used() const { return is_used_.load(std::memory_order_relaxed); }

  /// Calls `submit(failure, output)` with the addresses of the two report areas, for it to launch kernels that can fail
  /// or print. An area that is not needed is passed as 0.
  template <class Submit> void with_report_areas(bool can_fail, bool prints, const Submit& submit) {
    std::unique_lock lock(mutex_);
    const bool has_switched = can_fail && switch_launcher();
    submit(can_fail ? prepare(failure_) : 0, prints ? prepare(output_) : 0);
    lock.unlock();
    if (has_switched) log_->read_finished_snapshots();
  }

  /// Takes a snapshot with no fence. The caller must finish the stream next.
  Position snapshot();
  /// Takes a snapshot and records a fence after it. Blocks only if too many snapshots are pending.
  std::pair<Position, Timeline::Mark> snapshot_and_mark();
  /// Inherits the failures of another queue up to `position`, which this queue's stream has been made to wait for.
  void inherit(const Reports& other, const Position& position);
  /// Adds a point for a host task's failure. The stream must already have been made to wait for the gate.
  void add_host_task(const Ref<HostTaskGate>& gate);

  /// Prints the output before `position`, which the stream must have passed. Returns whether any failure before it had
  /// not been thrown when the position was taken.
  bool has_failure_before(const Position& position);
  /// Prints the output before `position`, which the stream must have passed, and throws the first failure before it
  /// that this call must see. The other failures before it then count as seen.
  void deliver(const Position& position);

  /// Whether kernels may have reported something that no blocking call is about to read.
  bool has_unclaimed();
  /// Finishes the stream and reads all reports into the log, without throwing any kernel's failure.
  void collect();

  /// Frees the report areas. The queue must submit nothing afterwards.
  void close();

 private:
  /// Device memory that is allocated when a kernel first needs it.
  struct Area {
    std::size_t bytes;
    Address address = 0;
    bool dirty = false;
  };

  Address prepare(Area& area);
  /// Makes this thread the launcher. Returns whether that needed a snapshot.
  bool switch_launcher();
  void take_snapshot(bool with_output);

  Device& device_;
  const Ref<Timeline> timeline_;
  const Ref<ReportLog> log_;
  const std::uint64_t number_;
  std::atomic<bool> is_used_ = false;

  /// Also prevents a launch between an area's download and its clearing. Must be locked before any log's mutex.
  std::mutex mutex_;
  Area failure_{sizeof(image::FailureArea)};
  Area output_{sizeof(image::OutputHeader) + image::output_capacity * sizeof(std::uint32_t)};
  ThreadNumber launcher_ = 0;
  Position latest_;
};

}  // namespace weft::runtime
