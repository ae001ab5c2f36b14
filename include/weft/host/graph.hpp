// Work that is recorded once and run many times.
#pragma once

#include <weft/host/queue.hpp>

namespace weft {

/// A recording of a queue's launches, fills and copies, with their arguments. It is a copyable handle, which keeps the
/// queue and the memory of the recorded buffers alive.
class graph {
 public:
  /// Creates a graph with no work.
  graph() = default;

  /// Calls `work()`, and records what this thread submits to `q` during the call, without running it.
  template <class Work> graph(const queue& q, Work&& work) : handle_(start(q)) {
    try {
      std::forward<Work>(work)();
    } catch (...) {
      detail::abi::stop_recording(handle_.get(), false);
      throw;
    }
    detail::check(detail::abi::stop_recording(handle_.get(), true));
  }

  /// Submits the recorded work to the queue that it was recorded from. The call does not wait.
  void replay() const {
    if (handle_.get() != nullptr) detail::check(detail::abi::replay(handle_.get()));
  }

 private:
  static detail::abi::graph* start(const queue& q) {
    detail::abi::graph* created = nullptr;
    detail::check(detail::abi::start_recording(detail::handle_of(q), &created));
    return created;
  }

  detail::shared_handle<detail::abi::graph> handle_;
};

}  // namespace weft
