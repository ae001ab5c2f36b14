// At exit, looks for failures in the queues that were never destroyed, and sets the exit status.
#pragma once

#include "runtime/core/reports.hpp"

namespace weft::runtime {

/// Registers a queue to be checked at exit. Its stream must already exist, so that the exit handler runs before the
/// driver's.
void watch_until_exit(Reports& reports);
void stop_watching(Reports& reports);

/// Marks a scope in which user code runs under a back end's lock. If that code calls `exit`, no queue is checked, since
/// that could deadlock.
class InCallback {
 public:
  InCallback();
  InCallback(const InCallback&) = delete;
  InCallback& operator=(const InCallback&) = delete;
  ~InCallback();
};

}  // namespace weft::runtime
