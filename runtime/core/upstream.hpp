// The failures that reach a queue through the events that it waits for.
#pragma once

#include "runtime/core/device.hpp"
#include "runtime/core/report_log.hpp"

namespace weft::runtime {

/// A value: each event has a copy of its queue's. It has one entry for each queue upstream and each thread that waited,
/// and only while a failure may come of it, so it stays small however many events there are.
class Upstream {
 public:
  bool empty() const { return sources_.empty() && devices_.empty(); }

  /// `queue` is the number of the one that this belongs to, here and below.
  void add(const Ref<ReportLog>& log, ReportLog::Extent extent, std::uint64_t queue);
  /// The loss of that device leaves its work unfinished, and ends the waits for it.
  void add(Device& device);
  /// Takes over what an event of another queue passes on. `own` and `device` are this queue's.
  void merge(const Upstream& other, std::uint64_t queue, const ReportLog& own, const Device& device);

  /// Drops what can give the queue no failure any more.
  void prune(std::uint64_t queue);
  void forget_devices() { devices_.clear(); }

  /// The queue has passed all its waits. Gives the first failure that the listener is owed.
  std::optional<error> take_failure(ReportLog::Listener listener) const;

 private:
  struct Source {
    Ref<ReportLog> log;
    ReportLog::Extent extent;
    bool is_passed_on = true;  ///< false once the queue has thrown it, and only the waiter has yet to hear
  };

  std::vector<Source> sources_;
  std::vector<Device*> devices_;
};

}  // namespace weft::runtime
