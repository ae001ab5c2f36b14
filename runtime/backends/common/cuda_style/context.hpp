// Calls a driver that has a current device for each thread, as CUDA and HIP do.
#pragma once

#include "runtime/backends/backend.hpp"
#include "runtime/backends/common/cuda_style/event_pool.hpp"
#include "runtime/core/message.hpp"

#include <string_view>

namespace weft::runtime::cuda_style {

template <class Driver> class Context {
 public:
  using Result = Driver::Result;
  using ContextHandle = Driver::ContextHandle;
  using EventHandle = Driver::EventHandle;

  /// `owner` is marked as lost after a fault. `name` is the device's name, for error messages.
  Context(const Driver& driver, ContextHandle handle, int ordinal, backend::Device& owner, std::string name)
      : handle_(handle), driver_(driver), ordinal_(ordinal), owner_(owner), name_(std::move(name)) {}

  const Driver& driver() const { return driver_; }
  ContextHandle handle() const { return handle_; }
  int ordinal() const { return ordinal_; }
  const std::string& name() const { return name_; }
  void replace_driver(const Driver& driver) { driver_ = driver; }

  /// Calls a driver function with this context current, and then restores the thread's previous context.
  template <class Function, class... Arguments>
  Result try_call(Function Driver::* function, Arguments... arguments) const noexcept {
    return while_current([&] { return (driver_.*function)(arguments...); });
  }

  template <class Call> Result while_current(const Call& call) const noexcept {
    ContextHandle before = Driver::no_context;
    // Go on even if the query fails, since the call may be releasing a resource.
    if (driver_.current_context(&before) != Result::success) before = Driver::no_context;
    if (before == handle_) return call();
    if (const Result result = driver_.set_current_context(handle_); result != Result::success) return result;
    const Result result = call();
    if (before != Driver::no_context) driver_.set_current_context(before);
    return result;
  }

  /// Calls a driver function with this context current, and throws if it fails. `action` follows "cannot" in the
  /// message.
  template <class Function, class... Arguments>
  void call(const char* action, Function Driver::* function, Arguments... arguments) const {
    check(try_call(function, arguments...), action);
  }

  void check(Result result, const char* action) const {
    if (result != Result::success) raise(result, action);
  }

  /// Converts the result of a query to whether the work has finished. Throws on any other error.
  bool finished(Result result, const char* action) const {
    if (result == Result::not_ready) return false;
    check(result, action);
    return true;
  }

  [[noreturn, gnu::cold, gnu::noinline]] void raise(Result result, std::string_view action,
                                                    std::string_view detail = {}) const {
    const errc code = Driver::code_of(result);
    // A fault is caused by an earlier kernel, not by the call that reports it.
    if (code == errc::device_lost)
      owner_.mark_lost(concat(name_, " is lost until the process ends: ", driver_.explain(result)));
    fail(code, "cannot ", action, " on ", name_, ": ", driver_.explain(result), detail);
  }

  /// Tries once to enable direct access to the peer's memory. Without it, the driver copies through the host.
  void enable_peer_access(const Context& peer) const {
    const std::uint64_t bit = std::uint64_t{1} << peer.ordinal_ % 64;
    if ((tried_peers_.fetch_or(bit) & bit) == 0) try_call(&Driver::enable_peer, peer.handle_, 0U);
  }

  EventHandle take_event() const {
    EventHandle event = events_.take();
    if (event == nullptr) call("create an event", &Driver::create_event, &event, Driver::event_default);
    return event;
  }

  void recycle(EventHandle event) const noexcept { events_.recycle(event); }

  /// Returns a zeroed word of page-locked memory. Words are recycled and never freed, since freeing would synchronise
  /// the whole device.
  std::uint32_t* take_word() const {
    constexpr std::size_t page_bytes = 4096, line_bytes = 64;
    const std::lock_guard lock(words_mutex_);
    if (spare_words_.empty()) {
      spare_words_.reserve(word_count_ += page_bytes / line_bytes);  // So that `recycle` cannot fail.
      void* page = nullptr;
      call("wait for an event", &Driver::allocate_pinned, &page, page_bytes, Driver::pinned_default);
      for (std::size_t offset = 0; offset < page_bytes; offset += line_bytes)
        spare_words_.push_back(reinterpret_cast<std::uint32_t*>(address_of(page) + offset));
    }
    std::uint32_t* const word = spare_words_.back();
    spare_words_.pop_back();
    std::atomic_ref(*word).store(0);
    return word;
  }

  void recycle(std::uint32_t* word) const noexcept {
    const std::lock_guard lock(words_mutex_);
    spare_words_.push_back(word);
  }

  /// Destroys the pooled events. Does not call the driver if no event was ever created.
  void destroy_spare_events() const {
    for (EventHandle event : events_.take_all()) try_call(&Driver::destroy_event, event);
  }

 protected:
  ContextHandle handle_;

 private:
  Driver driver_;
  const int ordinal_;
  mutable std::atomic<std::uint64_t> tried_peers_ = 0;
  mutable EventPool<EventHandle> events_;
  mutable std::mutex words_mutex_;
  mutable std::vector<std::uint32_t*> spare_words_;
  mutable std::size_t word_count_ = 0;
  backend::Device& owner_;
  const std::string name_;
};

}  // namespace weft::runtime::cuda_style
