// Points in a queue's work, for ordering and timing.
#pragma once

#include <weft/contract/abi.hpp>

#include <chrono>

namespace weft {

/// Completes when all that its queue was given before `record()` has finished. A copyable handle.
class event {
 public:
  /// An event of no queue: always ready, and without a time.
  event() = default;

  /// Blocks until it completes. Throws the first unseen failure of a kernel before it.
  void wait() const {
    if (handle_.get() != nullptr) detail::check(detail::abi::wait(handle_.get()));
  }

  /// Throws no kernel's failure, so `wait` before using the results.
  bool ready() const {
    bool finished = true;
    if (handle_.get() != nullptr) detail::check(detail::abi::ready(handle_.get(), &finished));
    return finished;
  }

  friend bool operator==(const event&, const event&) = default;

 private:
  friend class queue;
  friend std::chrono::duration<double> elapsed(const event& start, const event& stop);

  explicit event(detail::abi::event* adopted) noexcept : handle_(adopted) {}

  detail::shared_handle<detail::abi::event> handle_;
};

/// The device's time between two of its events. Waits for both.
inline std::chrono::duration<double> elapsed(const event& start, const event& stop) {
  if (start.handle_.get() == nullptr || stop.handle_.get() == nullptr)
    detail::raise(errc::invalid_argument, "weft::elapsed needs two events that came from queue::record()");
  double seconds = 0;
  detail::check(detail::abi::elapsed(start.handle_.get(), stop.handle_.get(), &seconds));
  return std::chrono::duration<double>(seconds);
}

}  // namespace weft
