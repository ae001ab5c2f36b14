// Brings a queue's kernel failures and printf output to the host.
#pragma once

#include "runtime/device.hpp"

namespace weft::runtime {

/// Kernels write to two areas of device memory. Wherever the host may come to wait, a snapshot
/// downloads and clears those that a kernel may have written; so other kernels cost nothing, and a
/// failure belongs to a known point of the queue.
class Reports : public Counted {
 public:
  /// How many snapshots are before a point in the queue.
  using Point = std::uint64_t;

  enum class Output : std::uint8_t { printed, dropped };

  Reports(Device& device, Ref<Timeline> timeline, Output output)
      : device_(device), timeline_(std::move(timeline)), prints_(output == Output::printed) {}

  /// Calls `submit(failure, output)` with the addresses that kernels which can fail or print need, for it to launch
  /// them.
  template <class Submit> void around(bool can_fail, bool prints, const Submit& submit) {
    const std::lock_guard lock(submit_mutex_);
    submit(can_fail ? prepare(failure_) : 0, prints ? prepare(output_) : 0);
  }

  /// For a caller that will finish the stream next.
  Point snapshot();
  /// A snapshot, and a fence behind it. Waits only if very many snapshots are unfinished.
  std::pair<Point, Timeline::Mark> snapshot_and_mark();

  /// The stream has passed `point`: prints the output before it, and throws the first unseen
  /// failure before it. That failure stands for the others before it too.
  void deliver(Point point);

  /// Gives back the device memory. The queue will submit nothing more.
  void close();

 private:
  struct Snapshot {
    Point point = 0;
    Staging::Slot failure;
    Staging::Slot output;
    Ref<backend::Fence> fence;  ///< none if a blocking call took it, which will itself deliver it
  };

  struct Failure {
    Point point;
    std::string message;
  };

  /// Device memory that is allocated when a kernel first needs it.
  struct Area {
    std::size_t bytes;
    Address address = 0;
    bool dirty = false;
  };

  Address prepare(Area& area);
  void take_snapshot();
  void read_finished_snapshots();
  void read_snapshots_through(Point point);

  Device& device_;
  const Ref<Timeline> timeline_;
  const bool prints_;

  /// Keeps launches from coming between a download and its clearing. Taken before `results_mutex_`.
  std::mutex submit_mutex_;
  Area failure_{sizeof(image::FailureRecord)};
  Area output_{sizeof(image::OutputHeader) + image::output_capacity * sizeof(std::uint32_t)};
  Point last_point_ = 0;

  std::mutex results_mutex_;
  std::deque<Snapshot> snapshots_;
  std::size_t pending_outputs_ = 0;
  std::deque<Failure> failures_;
};

}  // namespace weft::runtime
