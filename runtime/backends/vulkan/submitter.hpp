// Gathers a stream's commands into batches, and decides when each goes to the device.
#pragma once

#include "runtime/backends/vulkan/context.hpp"
#include "runtime/backends/watchdog.hpp"
#include "runtime/saved_error.hpp"

#include <chrono>
#include <condition_variable>
#include <thread>

namespace weft::runtime::vulkan {

/// Batches count from 1, and the stream's timeline semaphore holds the last that has finished.
using BatchNumber = std::uint64_t;

/// A reading of the device's clock, which is there once its batch has been waited for.
struct Timestamp : Counted {
  BatchNumber batch = 0;
  std::uint64_t ticks = 0;
};

/// A batch is open, then closed, then submitted, and then retired.
///
/// A command for an idle stream is submitted at once. Otherwise its batch stays open until the next does not fit,
/// until it is waited for, or has waited a moment. No batch is submitted before what it waits for has been:
/// it would block other streams on the same queue, perhaps the one that it waits for.
///
/// Fences keep this alive after the stream is gone. Its lock is held during a wait only after a failure.
class Submitter final : public Counted {
 public:
  struct Mark {
    BatchNumber last_work;  ///< closed
    Ref<Timestamp> time;
  };

  explicit Submitter(Context& context);

  const Context& context() const { return context_; }

  /// Calls `record` with the command buffer of a batch that has room for the work, under the lock.
  template <class Record> BatchNumber append(const watchdog::Work& work, const Record& record) {
    Lock lock(mutex_);
    const bool was_idle = open_for_work(lock, work);
    record(batch(open_number()).commands);
    return count_command(was_idle);
  }

  /// All of it as one, or nothing if that may be too long for a batch.
  std::optional<watchdog::Work> combine(std::span<const watchdog::Work> works);

  /// The point after all commands so far.
  Mark mark();
  /// Makes later commands wait on the device, for a batch that has been submitted.
  void follow(Ref<Submitter> other, BatchNumber number);
  /// Keeps later commands from the device until the host sees a fence reached.
  void hold_for(Ref<backend::Fence> fence);

  /// Closes the open batch, and gives the last that has work.
  BatchNumber flush();
  /// Closes a batch if it is open.
  void flush_through(BatchNumber number);
  bool is_submitted(BatchNumber number);
  bool is_finished(BatchNumber number);
  void wait_until_finished(BatchNumber number);
  /// Waits until every fence given to `hold_for` has been reached.
  void wait_until_released();

  /// Finishes what is left. The stream must call it, and add nothing afterwards.
  void stop() noexcept;

 private:
  using Lock = std::unique_lock<std::mutex>;
  using Clock = std::chrono::steady_clock;

  static constexpr std::size_t max_batches = 512;

  struct Batch {
    VkCommandBuffer commands = VK_NULL_HANDLE;
    watchdog::Load load;
    bool is_timed = false;
    Ref<backend::Fence> held_for;
    Ref<Submitter> followed;
    BatchNumber followed_number = 0;
    std::array<Ref<Timestamp>, 2> times;  ///< before and after its commands
  };

  Batch& batch(BatchNumber number) { return batches_[number % max_batches]; }
  BatchNumber open_number() const { return closed_ + 1; }
  /// A batch's queries: one for each of its `times`, and two that time it for the planner.
  enum Query : std::uint8_t { before, after, timing_start, timing_end, query_count };
  static std::uint32_t query_of(BatchNumber number, Query which) { return number % max_batches * query_count + which; }
  void write_timestamp(BatchNumber number, Query which);
  std::uint64_t read_timestamp(BatchNumber number, Query which) const;

  bool open(Lock& lock);
  bool open_for_work(Lock& lock, const watchdog::Work& work);
  Batch& open_for_dependency(Lock& lock);
  VkCommandBuffer take_command_buffer();
  BatchNumber count_command(bool close_at_once);
  void arm_timer();
  void close_through(BatchNumber number);
  void submit_closed();
  void drain() const noexcept;
  void submit(BatchNumber number);

  void wait_until_submitted(Lock& lock, BatchNumber number);
  void wait_until_finished(Lock& lock, BatchNumber number);
  bool spin_until(BatchNumber number) const;
  void wait_for_semaphore(BatchNumber number) const;
  BatchNumber read_semaphore() const;
  void retire_through(BatchNumber number);

  void run_background();
  void take_background_turn(Lock& lock);

  Context& context_;
  Context::Queue& queue_;
  Owned<VkSemaphore> semaphore_;
  Owned<VkCommandPool> command_pool_;
  Owned<VkQueryPool> queries_;

  std::mutex mutex_;
  std::array<Batch, max_batches> batches_;
  watchdog::Planner planner_;
  std::vector<VkCommandBuffer> spare_commands_;
  BatchNumber retired_ = 0, submitted_ = 0, closed_ = 0;
  BatchNumber last_work_ = 0, last_held_ = 0;
  bool is_open_ = false;
  Clock::time_point close_by_;
  /// A batch could not be submitted, so nothing after it may run.
  SavedError failure_;
  std::condition_variable submitted_more_;

  std::condition_variable wake_background_;
  bool background_sleeps_ = false;
  bool stopping_ = false;
  std::thread background_;
};

}  // namespace weft::runtime::vulkan
