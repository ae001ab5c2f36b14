// Work that is recorded once and run many times.
#pragma once

#include <weft/host/queue.hpp>

namespace weft {

/// A queue's launches, fills and copies, with the arguments that they had. A copyable handle, which keeps the queue and
/// the memory of those buffers alive.
class graph {
 public:
  /// One with nothing to do.
  graph() = default;

  /// Calls `work()`, and records what this thread gives to `q` meanwhile, without running it.
  template <class Work> graph(const queue& q, Work&& work) : handle_(start(q)) {
    try {
      std::forward<Work>(work)();
    } catch (...) {
      detail::abi::stop_recording(handle_.get(), false);
      throw;
    }
    detail::check(detail::abi::stop_recording(handle_.get(), true));
  }

  /// Submits it to the queue that it was recorded from. Does not wait.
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
