// At exit, looks for failures in the queues that were never destroyed, and sets the exit status.
#pragma once

#include "runtime/core/reports.hpp"

namespace weft::runtime {

/// For a queue whose stream exists, so that the handler runs before those of its driver.
void watch_until_exit(Reports& reports);
void stop_watching(Reports& reports);

/// Surrounds the program's code where it runs under a back end's lock. If that code exits, no queue is asked.
class InCallback {
 public:
  InCallback();
  InCallback(const InCallback&) = delete;
  InCallback& operator=(const InCallback&) = delete;
  ~InCallback();
};

}  // namespace weft::runtime
