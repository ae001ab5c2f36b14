// How far a stream has got, so that memory can wait for work without an event of its own.
#pragma once

#include "runtime/backend.hpp"

namespace weft::runtime {

/// A stream, a count of the work given to it, and a count of the work known to have finished.
class Timeline : public Counted {
 public:
  explicit Timeline(std::unique_ptr<backend::Stream> stream) : stream_(std::move(stream)) {}

  /// Runs `commands(stream)`. They are counted afterwards, even if some threw, so that whatever is
  /// counted is already in the stream.
  template <class Commands> void submit(const Commands& commands) {
    const CountOnExit count{submitted_};
    commands(*stream_);
  }

  /// A fence, and how much work is before it.
  struct Mark {
    Ref<backend::Fence> fence;
    std::uint64_t count = 0;
  };
  Mark mark();

  std::uint64_t submitted() const { return submitted_.load(std::memory_order_acquire); }
  /// Only as fresh as the last `finish`, `poll` or `note_finished`.
  std::uint64_t finished() const;

  void finish();
  /// Asks the stream without waiting for it. Repeated calls see progress even if it is never idle.
  void poll();
  void note_finished(std::uint64_t count);

 private:
  struct CountOnExit {
    ~CountOnExit() { count.fetch_add(1, std::memory_order_release); }
    std::atomic<std::uint64_t>& count;
  };

  const std::unique_ptr<backend::Stream> stream_;
  std::atomic<std::uint64_t> submitted_ = 0;
  std::atomic<std::uint64_t> finished_ = 0;
  std::mutex poll_mutex_;
  Mark polled_;
};

}  // namespace weft::runtime
