// Points in a queue's work, for ordering and timing.
#pragma once

#include <weft/contract/abi.hpp>

#include <chrono>

namespace weft {

/// A copyable handle to a point in a queue's work. It completes when everything submitted before `queue::record()` has
/// finished.
class event {
 public:
  /// Creates an event that belongs to no queue. It is always ready, and has no time.
  event() = default;

  /// Blocks until the event completes. Throws the first unreported failure of a kernel that came before it.
  void wait() const {
    if (handle_.get() != nullptr) detail::check(detail::abi::wait(handle_.get()));
  }

  /// Returns whether the event has completed. It does not throw a kernel's failure, so call `wait` before using the
  /// results.
  bool ready() const {
    bool finished = true;
    if (handle_.get() != nullptr) detail::check(detail::abi::ready(handle_.get(), &finished));
    return finished;
  }

  /// Two handles are equal if they refer to the same event.
  friend bool operator==(const event&, const event&) = default;

 private:
  friend class queue;
  friend std::chrono::duration<double> elapsed(const event& start, const event& stop);

  explicit event(detail::abi::event* adopted) noexcept : handle_(adopted) {}

  detail::shared_handle<detail::abi::event> handle_;
};

/// Waits for two events of one device, and returns the time between them on the device's clock.
inline std::chrono::duration<double> elapsed(const event& start, const event& stop) {
  if (start.handle_.get() == nullptr || stop.handle_.get() == nullptr)
    detail::raise(errc::invalid_argument, "weft::elapsed needs two events that came from queue::record()");
  double seconds = 0;
  detail::check(detail::abi::elapsed(start.handle_.get(), stop.handle_.get(), &seconds));
  return std::chrono::duration<double>(seconds);
}

}  // namespace weft
