// Tracks a stream's progress, so that freed memory can wait for pending work without an event for each buffer.
#pragma once

#include "runtime/backends/backend.hpp"

namespace weft::runtime {

/// A stream with two counters: the work submitted to it, and the work known to have finished.
class Timeline : public RefCounted {
 public:
  /// If there is a `tracer`, commands go through it to the stream.
  explicit Timeline(std::unique_ptr<backend::Stream> stream, std::unique_ptr<backend::Stream> tracer = nullptr)
      : stream_(std::move(stream)), tracer_(std::move(tracer)), front_(tracer_ ? *tracer_ : *stream_) {}
  ~Timeline() override;

  /// Returns the underlying stream, for commands that need no counting or should not be traced.
  backend::Stream& stream() const { return *stream_; }
  bool is_traced() const { return tracer_ != nullptr; }

  /// Calls `commands(stream)` and then counts a submission, even if it threw. Work that is counted is therefore always
  /// in the stream already.
  template <class Commands> void submit(const Commands& commands) {
    const CountOnExit count{submitted_};
    commands(front_);
  }

  /// A fence, and the number of submissions before it.
  struct Mark {
    Ref<backend::Fence> fence;
    std::uint64_t count = 0;
  };
  Mark mark();

  std::uint64_t submitted() const { return submitted_.load(std::memory_order_acquire); }
  /// Notes that other code has the driver's stream, and may submit work to it at any time.
  void expose() { is_exposed_ = true; }
  bool is_exposed() const { return is_exposed_; }
  /// Returns a count that also covers any work that other code has submitted to an exposed stream.
  std::uint64_t submitted_by_anyone() { return is_exposed_ ? ++submitted_ : submitted(); }
  /// Returns the number of submissions known to have finished at the last `finish`, `poll` or `note_finished`.
  std::uint64_t finished() const;

  void finish();
  /// Updates `finished` without blocking. Repeated calls see progress even if the stream is never idle.
  void poll();
  /// Waits for the work that the last `poll` found unfinished. Later work keeps the device busy meanwhile.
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
