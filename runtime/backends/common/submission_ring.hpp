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

/// Identifies a batch of one ring. Numbers start at 1, and 0 means no batch.
using BatchNumber = std::uint64_t;

/// A fixed-size ring of batches, each of which is one command buffer. A batch goes through four states, in order: open
/// (accepting commands), closed, submitted to the device, and retired (finished, with its resources released). At most
/// one batch is open. A back end derives from this class and implements the driver hooks.
///
/// The open batch closes when the next command does not fit, when something waits for it, or as the `Policy` says. A
/// batch that depends on a fence given to `hold_for` is held on the host until that fence is reached. Waiting on the
/// device could block the very stream that it depends on, and the driver's watchdog would time it out.
///
/// The public functions are thread-safe. The ring's lock is released during waits, except while the ring drains after a
/// failed submission. Fences keep the ring alive after its stream is destroyed.
class SubmissionRing : public RefCounted {
 public:
  /// Holds later commands on the host until the fence is reached. The fence may belong to any back end.
  void hold_for(Ref<Fence> fence);
  /// Blocks until every fence given to `hold_for` has been reached, and its batch has been submitted.
  void wait_until_released();

  /// Closes the open batch, if any. Returns the number of the last batch that has commands.
  BatchNumber flush();
  /// Closes batch `number` if it is still open.
  void flush_through(BatchNumber number);

  /// Returns whether batch `number` has been submitted to the device.
  bool is_submitted(BatchNumber number);
  /// Returns whether batch `number` has finished. Does not block, and does not close the batch.
  bool is_finished(BatchNumber number);
  /// Closes batch `number` if necessary, and blocks until it has finished.
  void wait_until_finished(BatchNumber number);

  /// Estimates several commands as a single piece of work. Returns nothing if one of them has not been timed, or if
  /// together they would not fit in one batch.
  std::optional<watchdog::Work> combine(std::span<const watchdog::Work> works);

  /// Waits for all batches, stops the background thread and releases the driver's resources. The stream must call it
  /// before it drops the ring, and must add no commands afterwards.
  void stop() noexcept;

 protected:
  using Lock = std::unique_lock<std::mutex>;
  using Clock = std::chrono::steady_clock;

  /// When to close a batch that is neither full nor waited for. Exactly one of the two fields must be non-zero.
  struct Policy {
    /// Closes a batch after this long, or after its first command if the device is idle.
    Clock::duration max_open_time = {};
    /// Closes the open batch whenever fewer than this many closed batches are unfinished.
    BatchNumber batches_to_keep_busy = 0;
  };

  /// `capacity` is the maximum number of batches that are not yet retired. When the ring is full, opening a batch
  /// blocks.
  SubmissionRing(std::size_t capacity, Policy policy) : policy_(policy), batches_(capacity) {}

  /// Starts the background thread, which calls the driver hooks. The derived class's constructor must call it last.
  void start(const char* thread_name);

  // The driver hooks, which the derived class implements. The ring calls each of them with its lock held.

  /// Throws if no more commands may be recorded.
  virtual void check_can_record() = 0;
  /// Throws if a retired batch failed to run.
  virtual void check_results() {}
  /// Begins recording the command buffer of batch `number`.
  virtual void begin(BatchNumber number) = 0;
  /// Ends the command buffer of batch `number` and submits it. Batches are submitted in order. If it throws, no later
  /// batch is submitted, and the error is thrown again to later callers.
  virtual void submit(BatchNumber number) = 0;
  /// Returns the highest batch number up to which all batches have finished. Does not block.
  virtual BatchNumber poll() = 0;
  /// Blocks until the submitted batch `number`, or an earlier unretired one, has finished. Returns a batch number up to
  /// which all have finished. Unless `lock` is null, it must be unlocked during the wait, and locked again before the
  /// function returns or throws.
  virtual BatchNumber block(BatchNumber number, Lock* lock) = 0;
  /// Releases the resources of a finished batch, and returns its run time if it was timed. Batches are retired in
  /// order.
  virtual std::optional<watchdog::Seconds> retire(BatchNumber number) = 0;
  /// Releases the remaining resources. Called once, after the background thread has stopped.
  virtual void release_resources() noexcept = 0;
  /// Returns whether an open batch has a timestamp, which a dependency added later must not delay.
  virtual bool has_timestamp(BatchNumber /*number*/) { return false; }
  /// Prepares an empty open batch to be held for a fence.
  virtual void prepare_to_hold(BatchNumber /*number*/) {}

  // Building blocks for the derived class's own commands. All but `lock` require the lock to be held.

  Lock lock() { return Lock(mutex_); }
  /// Returns the number of the open batch, or of the next batch to open if none is.
  BatchNumber open_number() const { return closed_ + 1; }
  /// Returns the number of the last retired batch.
  BatchNumber retired() const { return retired_; }
  /// Returns the number of the last submitted batch.
  BatchNumber submitted() const { return submitted_; }
  /// Returns the number of the last batch that has a command or a dependency.
  BatchNumber last_work() const { return last_work_; }
  bool is_open() const { return is_open_; }
  /// Returns the estimated work in a batch that is not yet retired.
  watchdog::Load& load_of(BatchNumber number) { return batch(number).load; }

  /// Opens a batch if none is open, which blocks while the ring is full. Returns true if the batch is new and all
  /// earlier batches have finished.
  bool open(Lock& lock);
  /// Opens a batch that has room for `work` and for which `admits(number)` is true, and adds the work to its load.
  /// Returns true if the batch is new and all earlier batches have finished.
  template <class Admits> bool open_for_work(Lock& lock, const watchdog::Work& work, const Admits& admits) {
    // While `open` waits for room, other threads may add to the batch or update the estimates.
    for (;; close_through(open_number())) {
      const bool was_idle = open(lock);
      const watchdog::Work estimate = estimator_.estimate(work);
      watchdog::Load& load = load_of(open_number());
      if (!load.has_room_for(estimate) || !admits(open_number())) continue;
      load.add(estimate);
      last_work_ = open_number();  // A command that throws half-way must still be waited for.
      return was_idle;
    }
  }
  /// Opens an empty batch for a dependency, which delays everything in its batch.
  void open_for_dependency(Lock& lock);
  /// Notes that a command was recorded in the open batch, and closes the batch if the policy says so. `was_idle` is the
  /// result of `open` or `open_for_work`. Returns the batch's number.
  BatchNumber count_command(bool was_idle);
  /// Closes the open batch if its number is at most `number`, and submits every closed batch that is not held.
  void close_through(BatchNumber number);
  /// Wakes the background thread, so that the open batch closes within `max_open_time`.
  void arm_timer();
  /// Retires the batches that have finished. Does not wait for any other.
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
  void run_background_once(Lock& lock);

  const Policy policy_;
  std::mutex mutex_;
  std::vector<Batch> batches_;
  watchdog::TimeEstimator estimator_;
  BatchNumber retired_ = 0, submitted_ = 0, closed_ = 0;
  BatchNumber last_work_ = 0, last_held_ = 0;
  bool is_open_ = false;
  Clock::time_point close_by_;
  SavedError failure_;  ///< why a batch could not be submitted; no later batch may run

  std::condition_variable submitted_more_, wake_background_;
  bool background_sleeps_ = false, stopping_ = false;
  std::thread background_;
};

}  // namespace weft::runtime::backend
