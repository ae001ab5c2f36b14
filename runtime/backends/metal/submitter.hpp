// Gathers a stream's commands into command buffers, and decides when each is committed.
#pragma once

#include "runtime/backends/metal/commands.hpp"
#include "runtime/backends/watchdog.hpp"

#include <condition_variable>
#include <thread>

namespace weft::runtime::metal {

/// Batches count from 1.
using BatchNumber = std::uint64_t;

/// When a batch ended on the GPU, which is there once the batch has been waited for.
struct Timestamp : Counted {
  BatchNumber batch = 0;
  double seconds = 0;
};

/// A batch is open, then closed, then committed, and then retired.
///
/// It stays open while the GPU has two others to work on, unless it is waited for or the next command does not fit. One
/// that must wait for another stream is held on the host: a GPU that waits for an event is timed out after seconds, and
/// one whose work fails never signals.
///
/// Fences keep this alive after the stream is gone. Its lock is never held during a wait.
class Submitter final : public Counted {
 public:
  Submitter(backend::Device& owner, const Gpu& gpu, const Memory& memory);

  /// Calls `encode` with the open batch, under the lock. `residents` are those that it will make resident, if any.
  template <class Encode>
  BatchNumber append(const watchdog::Work& work, const Encode& encode,
                     const std::shared_ptr<const Chunks>& residents = {}) {
    const AutoreleasePool pool;
    Lock lock(mutex_);
    while (!open(lock).commands.admits(residents) || !batch(closed_ + 1).load.has_room_for(planner_.estimate(work)))
      close();
    encode(batch(closed_ + 1).commands);
    return count_command(planner_.estimate(work));
  }

  /// The point after all commands so far.
  Ref<Timestamp> mark();
  /// Keeps later commands from the GPU until the host sees a fence reached.
  void hold_for(Ref<backend::Fence> fence);
  /// Waits until every fence given to `hold_for` has been reached.
  void wait_until_released();

  /// Closes the open batch, and gives the last.
  BatchNumber flush();
  bool is_finished(BatchNumber number);
  void wait_until_finished(BatchNumber number);

  /// Finishes what is left. The stream must call it, and add nothing afterwards.
  void stop() noexcept;

 private:
  using Lock = std::unique_lock<std::mutex>;

  static constexpr std::size_t max_batches = 256;

  struct Batch {
    Commands commands;
    watchdog::Load load;
    Ref<backend::Fence> held_for;
    Ref<Timestamp> end;
  };

  Batch& batch(BatchNumber number) { return batches_[number % max_batches]; }

  Batch& open(Lock& lock);
  void encode_marker(Batch& open);
  BatchNumber count_command(const watchdog::Work& work);
  void close();
  void commit_closed();
  void retire_finished();
  void await(Lock& lock, BatchNumber number);
  void throw_if_lost();
  void run_background();

  backend::Device& owner_;
  const Gpu& gpu_;
  const Memory& memory_;
  Owned queue_;

  std::mutex mutex_;
  std::array<Batch, max_batches> batches_;
  watchdog::Planner planner_;
  BatchNumber retired_ = 0, committed_ = 0, closed_ = 0, last_held_ = 0;
  bool is_open_ = false, stopping_ = false;
  double latest_end_ = 0;
  std::condition_variable progress_;  ///< a batch was closed or committed
  std::thread background_;
};

}  // namespace weft::runtime::metal
