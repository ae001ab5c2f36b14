// Gathers a stream's commands into batches, and decides when each goes to the device. Vulkan and Metal share it.
#pragma once

#include "runtime/backends/backend.hpp"
#include "runtime/backends/common/watchdog.hpp"
#include "runtime/core/saved_error.hpp"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace weft::runtime::backend {

/// Batches count from 1.
using BatchNumber = std::uint64_t;

/// A batch is one command buffer. It is open, then closed, then submitted, and then retired.
///
/// A batch closes when the next command does not fit, when it is waited for, or as the `Policy` says. One that must
/// wait for another stream is held on the host. On the device it could block the very stream that it waits for, and a
/// watchdog would time it out.
///
/// Fences keep the ring alive after its stream is gone. Its lock is held during a wait only after a failure.
class SubmissionRing : public Counted {
 public:
  /// Keeps later commands from the device until the host sees a fence reached.
  void hold_for(Ref<Fence> fence);
  /// Waits until every fence given to `hold_for` has been reached.
  void wait_until_released();

  /// Closes the open batch, and returns the last that has work.
  BatchNumber flush();
  /// Closes a batch if it is open.
  void flush_through(BatchNumber number);

  bool is_submitted(BatchNumber number);
  bool is_finished(BatchNumber number);
  void wait_until_finished(BatchNumber number);

  /// Returns several commands as one, or nothing if together they may be too long for a batch.
  std::optional<watchdog::Work> combine(std::span<const watchdog::Work> works);

  /// Finishes what is left. The stream must call it, and add nothing afterwards.
  void stop() noexcept;

 protected:
  using Lock = std::unique_lock<std::mutex>;
  using Clock = std::chrono::steady_clock;

  /// When to close a batch that is neither full nor waited for. Exactly one of the two is not zero.
  struct Policy {
    /// After this long, or at once if it has one command and the device is idle.
    Clock::duration max_open_time = {};
    /// Whenever the device has fewer batches than this to work on.
    BatchNumber batches_to_keep_busy = 0;
  };

  SubmissionRing(std::size_t capacity, Policy policy) : policy_(policy), batches_(capacity) {}

  /// The derived class's constructor calls this last.
  void start(const char* thread_name);

  // What a driver provides. All are called under the lock.

  /// Throws if no more commands may be recorded.
  virtual void check_can_record() = 0;
  /// Throws if a batch that has been retired did not do its work.
  virtual void check_results() {}
  virtual void begin(BatchNumber number) = 0;
  virtual void submit(BatchNumber number) = 0;
  /// The last batch up to which all have finished. It does not block.
  virtual BatchNumber poll() = 0;
  /// Blocks until `number` or an earlier batch has finished, and returns what `poll` would. It releases `lock`
  /// meanwhile, unless that is null.
  virtual BatchNumber block(BatchNumber number, Lock* lock) = 0;
  /// Lets go of a finished batch, and returns how long it ran if it was timed.
  virtual std::optional<watchdog::Seconds> retire(BatchNumber number) = 0;
  /// Lets go of all that is left, once the ring has stopped.
  virtual void release_resources() noexcept = 0;
  /// Whether an open batch without work still has something that a dependency must not hold back.
  virtual bool has_timestamp(BatchNumber /*number*/) { return false; }
  /// Prepares an empty batch to be held.
  virtual void prepare_to_hold(BatchNumber /*number*/) {}

  // What a driver builds its own commands from. All but the first expect the lock.

  Lock lock() { return Lock(mutex_); }
  BatchNumber open_number() const { return closed_ + 1; }
  BatchNumber retired() const { return retired_; }
  BatchNumber submitted() const { return submitted_; }
  BatchNumber last_work() const { return last_work_; }
  bool is_open() const { return is_open_; }
  watchdog::Load& load_of(BatchNumber number) { return batch(number).load; }

  /// Makes sure that a batch is open. Returns whether it is a new one, with nothing unfinished before it.
  bool open(Lock& lock);
  /// Opens a batch that has room for the work and that `admits` it, and adds the work to its load. Returns what `open`
  /// does.
  template <class Admits> bool open_for_work(Lock& lock, const watchdog::Work& work, const Admits& admits) {
    // Other threads may add to the batch, and teach the planner, while `open` waits for room.
    for (;; close_through(open_number())) {
      const bool was_idle = open(lock);
      const watchdog::Work estimate = planner_.estimate(work);
      watchdog::Load& load = load_of(open_number());
      if (!load.has_room_for(estimate) || !admits(open_number())) continue;
      load.add(estimate);
      return was_idle;
    }
  }
  /// A dependency holds back the whole of a batch, so this opens an empty one.
  void open_for_dependency(Lock& lock);
  /// Notes that the open batch has gained a command, and closes it if the policy says so. Returns its number.
  BatchNumber count_command(bool was_idle);
  void close_through(BatchNumber number);
  /// Makes sure that the open batch will close in time.
  void arm_timer();
  void retire_finished();

 private:
  struct Batch {
    watchdog::Load load;
    Ref<Fence> held_for;
  };

  Batch& batch(BatchNumber number) { return batches_[number % batches_.size()]; }
  bool device_needs_work() const { return closed_ - retired_ < policy_.batches_to_keep_busy; }

  void submit_closed();
  void wait_until_submitted(Lock& lock, BatchNumber number);
  void wait_until_retired(Lock& lock, BatchNumber number);
  void retire_through(BatchNumber number);
  void run_background();
  void take_background_step(Lock& lock);

  const Policy policy_;
  std::mutex mutex_;
  std::vector<Batch> batches_;
  watchdog::Planner planner_;
  BatchNumber retired_ = 0, submitted_ = 0, closed_ = 0;
  BatchNumber last_work_ = 0, last_held_ = 0;
  bool is_open_ = false;
  Clock::time_point close_by_;
  SavedError failure_;  ///< a batch could not be submitted, so nothing after it may run

  std::condition_variable submitted_more_, wake_background_;
  bool background_sleeps_ = false, stopping_ = false;
  std::thread background_;
};

}  // namespace weft::runtime::backend
