// Metal's side of the submission ring.
#pragma once

#include "runtime/backends/common/submission_ring.hpp"
#include "runtime/backends/metal/commands.hpp"

namespace weft::runtime::metal {

using backend::BatchNumber;

/// The time at which a batch ended on the GPU. `seconds` is valid once the batch has been retired.
struct Timestamp : RefCounted {
  BatchNumber batch = 0;
  double seconds = 0;
};

class Submitter final : public backend::SubmissionRing {
 public:
  Submitter(backend::Device& owner, const Gpu& gpu, const Memory& memory);

  /// Calls `encode`, under the lock, with a batch that has room for the work. `residents` are the chunks that it will
  /// make resident, if any. Returns the batch's number.
  template <class Encode>
  BatchNumber append(const watchdog::Work& work, const Encode& encode,
                     const std::shared_ptr<const Chunks>& residents = {}) {
    const AutoreleasePool pool;
    Lock held = lock();
    const bool was_idle =
        open_for_work(held, work, [&](BatchNumber number) { return batch(number).commands.admits(residents); });
    encode(batch(open_number()).commands);
    return count_command(was_idle);
  }

  /// Returns a timestamp for the end of all commands so far.
  Ref<Timestamp> mark();

 private:
  static constexpr std::size_t max_batches = 256;

  struct Batch {
    Commands commands;
    Ref<Timestamp> end;
  };

  void check_can_record() override { check_results(); }
  void check_results() override;
  void begin(BatchNumber number) override;
  void submit(BatchNumber number) override;
  BatchNumber poll() override;
  BatchNumber block(BatchNumber number, Lock* lock) override;
  std::optional<watchdog::Seconds> retire(BatchNumber number) override;
  void release_resources() noexcept override;
  void prepare_to_hold(BatchNumber number) override { encode_placeholder(number); }

  Batch& batch(BatchNumber number) { return batches_[number % max_batches]; }
  void encode_placeholder(BatchNumber number);

  backend::Device& owner_;
  const Gpu& gpu_;
  const Memory& memory_;
  Owned queue_;
  std::array<Batch, max_batches> batches_;
  double latest_end_ = 0;
};

}  // namespace weft::runtime::metal
