// Vulkan's side of the submission ring. A timeline semaphore holds the number of the last batch that has finished.
#pragma once

#include "runtime/backends/common/submission_ring.hpp"
#include "runtime/backends/vulkan/copy_engine.hpp"

namespace weft::runtime::vulkan {

using backend::BatchNumber;

/// A reading of the device's clock. `ticks` is valid once the batch has been retired.
struct Timestamp : RefCounted {
  BatchNumber batch = 0;
  std::uint64_t ticks = 0;
};

class Submitter final : public backend::SubmissionRing {
 public:
  struct Mark {
    BatchNumber last_work;  ///< the last batch with commands, which is closed
    Ref<Timestamp> time;
  };

  Submitter(Context& context, priority level);

  const Context& context() const { return context_; }

  /// Calls `record`, under the lock, with the command buffer of a batch that has room for the work. Returns the batch's
  /// number.
  template <class Record> BatchNumber append(const watchdog::Work& work, const Record& record) {
    Lock held = lock();
    const bool was_idle = open_for_work(held, work, [](BatchNumber /*number*/) { return true; });
    start_timing_if_useful();
    record(batch(open_number()).commands);
    return count_command(was_idle);
  }

  /// Records a timestamp after all commands so far.
  Mark mark();

  /// Makes later commands wait on the device for a batch of another stream, which must already be submitted.
  void follow(Ref<Submitter> other, BatchNumber number);

  /// Runs a transfer on a copy queue, after the earlier commands and before the later ones. Returns false, and does
  /// nothing, if the device has no such queue or the earlier commands are held on the host.
  bool try_copy_engine(const HostTransfer& transfer);

 private:
  static constexpr std::size_t max_batches = 512;

  struct Batch {
    VkCommandBuffer commands = VK_NULL_HANDLE;
    bool is_timed = false;
    SemaphorePoint after;
    Ref<Submitter> followed;              ///< keeps the semaphore of `after` alive, if that is another stream's
    std::array<Ref<Timestamp>, 2> times;  ///< before and after its commands
  };

  /// A batch's timestamp queries: one for each of its `times`, and two that measure it for the time estimator.
  enum Query : std::uint8_t { before, after, timing_start, timing_end, query_count };

  void check_can_record() override { context_.throw_if_shut_down(); }
  void begin(BatchNumber number) override;
  void submit(BatchNumber number) override;
  BatchNumber poll() override;
  BatchNumber block(BatchNumber number, Lock* lock) override;
  std::optional<watchdog::Seconds> retire(BatchNumber number) override;
  void release_resources() noexcept override;
  bool has_timestamp(BatchNumber number) override { return static_cast<bool>(batch(number).times.front()); }

  Batch& batch(BatchNumber number) { return batches_[number % max_batches]; }
  static std::uint32_t query_of(BatchNumber number, Query which) { return number % max_batches * query_count + which; }
  void start_timing_if_useful();
  void write_timestamp(BatchNumber number, Query which);
  std::uint64_t read_timestamp(BatchNumber number, Query which) const;
  bool spin_until(BatchNumber number);
  void wait_for_semaphore(BatchNumber number);

  Context& context_;
  Context::Queue& queue_;
  Owned<VkSemaphore> semaphore_;
  Owned<VkCommandPool> command_pool_;
  Owned<VkQueryPool> queries_;
  std::array<Batch, max_batches> batches_;
  std::vector<VkCommandBuffer> spare_commands_;
  std::array<std::optional<CopyEngine>, 2> copy_engines_;
};

}  // namespace weft::runtime::vulkan
