// The failures that reach a queue through the events that it waits for.
#pragma once

#include "runtime/core/device.hpp"
#include "runtime/core/report_log.hpp"

namespace weft::runtime {

/// The other queues and devices whose failures propagate to a queue. Each event holds a copy of its queue's. There is
/// one entry per upstream queue and waiting thread, kept only while it may yield a failure, so the size does not grow
/// with the number of events.
class Upstream {
 public:
  bool empty() const { return sources_.empty() && devices_.empty(); }

  /// Adds failures from another queue's log. `queue` is the number of the queue that owns this object.
  void add(const Ref<ReportLog>& log, ReportLog::FailureRange range, std::uint64_t queue);
  /// Adds a device that the queue waited for. Losing that device ends the wait with the work unfinished.
  void add(Device& device);
  /// Adds what another queue's event propagates. `queue`, `own` and `device` are the receiving queue's number, log and
  /// device.
  void merge(const Upstream& other, std::uint64_t queue, const ReportLog& own, const Device& device);

  /// Drops the entries that can no longer yield a failure for the queue with this number.
  void prune(std::uint64_t queue);
  void forget_devices() { devices_.clear(); }

  /// Returns whether a failure or the loss of a device propagates to the queue, which must have passed all its waits.
  bool has_failure() const;
  /// Returns the first failure that the listener must see. The queue must have passed all its waits.
  std::optional<error> take_failure(ReportLog::Listener listener) const;

 private:
  struct Source {
    Ref<ReportLog> log;
    ReportLog::FailureRange range;
    /// False once the queue has thrown the failure, and only the waiting thread has yet to see it.
    bool is_propagated = true;
  };

  std::vector<Source> sources_;
  std::vector<Device*> devices_;
};

}  // namespace weft::runtime
