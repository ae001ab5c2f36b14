// How far a stream has got, so that memory can wait for work without an event of its own.
#pragma once

#include "runtime/backends/backend.hpp"

namespace weft::runtime {

/// A stream, a count of the work given to it, and a count of the work known to have finished.
class Timeline : public Counted {
 public:
  /// A `tracer` passes commands on to the stream.
  explicit Timeline(std::unique_ptr<backend::Stream> stream, std::unique_ptr<backend::Stream> tracer = nullptr)
      : stream_(std::move(stream)), tracer_(std::move(tracer)), front_(tracer_ ? *tracer_ : *stream_) {}
  ~Timeline() override;

  /// For what needs no counting, or should not be traced.
  backend::Stream& stream() const { return *stream_; }
  bool is_traced() const { return tracer_ != nullptr; }

  /// Runs `commands(stream)`. They are counted afterwards, even if some threw, so that whatever is
  /// counted is already in the stream.
  template <class Commands> void submit(const Commands& commands) {
    const CountOnExit count{submitted_};
    commands(front_);
  }

  /// A fence, and how much work is before it.
  struct Mark {
    Ref<backend::Fence> fence;
    std::uint64_t count = 0;
  };
  Mark mark();

  std::uint64_t submitted() const { return submitted_.load(std::memory_order_acquire); }
  /// Others have the driver's stream, and may give it work at any time.
  void expose() { is_exposed_ = true; }
  bool is_exposed() const { return is_exposed_; }
  /// As `submitted`, but counts that work too.
  std::uint64_t submitted_by_anyone() { return is_exposed_ ? ++submitted_ : submitted(); }
  /// Only as fresh as the last `finish`, `poll` or `note_finished`.
  std::uint64_t finished() const;

  void finish();
  /// Asks the stream without waiting for it. Repeated calls see progress even if it is never idle.
  void poll();
  /// Waits for the work that the last `poll` found unfinished, and so leaves the device whatever came since.
  void wait_for_polled();
  void note_finished(std::uint64_t count);

 private:
  struct CountOnExit {
    ~CountOnExit() { count.fetch_add(1, std::memory_order_release); }
    std::atomic<std::uint64_t>& count;
  };

  const std::unique_ptr<backend::Stream> stream_, tracer_;
  backend::Stream& front_;
  std::atomic<bool> is_exposed_ = false;
  std::atomic<std::uint64_t> submitted_ = 0;
  std::atomic<std::uint64_t> finished_ = 0;
  std::mutex poll_mutex_;
  Mark polled_;
};

}  // namespace weft::runtime
