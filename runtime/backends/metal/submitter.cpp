#include "runtime/backends/metal/submitter.hpp"

#include "runtime/core/message.hpp"

#include <algorithm>

namespace weft::runtime::metal {
namespace {

/// One batch that is running, and one that is ready to run.
constexpr BatchNumber batches_to_keep_busy = 2;

}  // namespace

Submitter::Submitter(backend::Device& owner, const Gpu& gpu, const Memory& memory)
    : SubmissionRing(max_batches, {.batches_to_keep_busy = batches_to_keep_busy}),
      owner_(owner),
      gpu_(gpu),
      memory_(memory) {
  const AutoreleasePool pool;
  // With room to spare, so that asking for a command buffer never blocks under the lock.
  queue_ = Owned(api().new_queue(gpu.device.get(), 2 * max_batches));
  if (!queue_) fail(errc::out_of_memory, "Metal cannot make another queue on ", gpu.description.model);
  start("weft metal");
}

Ref<Timestamp> Submitter::mark() {
  Lock held = lock();
  retire_finished();
  // If all work has finished, its end time would be too early, so a new batch is needed.
  if (is_open() || retired() + 1 == open_number()) {
    open(held);
    if (load_of(open_number()).commands == 0) encode_placeholder(open_number());
    close_through(count_command(false));
  }
  const BatchNumber last = open_number() - 1;
  Ref<Timestamp>& end = batch(last).end;
  if (!end) {
    end = make_ref<Timestamp>();
    end->batch = last;
  }
  return end;
}

/// Encodes a trivial fill, since a command buffer without work may never reach the GPU, and then has no times.
void Submitter::encode_placeholder(BatchNumber number) {
  const AutoreleasePool pool;
  batch(number).commands.blit_fill(memory_.placeholder(0), 4, 0);
  load_of(number).add(watchdog::Work::of_transfer(0));
}

void Submitter::check_results() {
  if (const std::string* const reason = owner_.loss_reason()) fail(errc::device_lost, *reason);
}

void Submitter::begin(BatchNumber number) {
  const AutoreleasePool pool;
  batch(number).commands = Commands(queue_.get());
}

void Submitter::submit(BatchNumber number) {
  const AutoreleasePool pool;
  batch(number).commands.end_encoding();
  api().commit(batch(number).commands.get());
}

BatchNumber Submitter::poll() {
  const AutoreleasePool pool;
  BatchNumber finished = retired();
  while (finished < submitted() && api().status(batch(finished + 1).commands.get()) >= MTLCommandBufferStatusCompleted)
    ++finished;
  return finished;
}

/// Waits for the oldest batch instead of the given one, since command buffers may finish out of order.
BatchNumber Submitter::block(BatchNumber /*number*/, Lock* lock) {
  const AutoreleasePool pool;
  const Owned oldest = Owned::retain(batch(retired() + 1).commands.get());
  if (lock != nullptr) lock->unlock();
  api().wait_until_completed(oldest.get());
  if (lock != nullptr) lock->lock();
  return poll();
}

std::optional<watchdog::Seconds> Submitter::retire(BatchNumber number) {
  const AutoreleasePool pool;
  const Batch done = std::exchange(batch(number), {});
  Id commands = done.commands.get();
  api().wait_until_completed(commands);  // The times may be set a moment after the status.
  if (api().status(commands) == MTLCommandBufferStatusError) {
    try {
      owner_.mark_lost(
          concat(gpu_.description.model, " failed to run a command buffer: ", explain(api().error(commands))));
    } catch (const error&) {  // NOLINT(bugprone-empty-catch): `check_results` gives it to whoever asks next
    }
  }
  // Command buffers that share no buffer may overlap.
  latest_end_ = std::max(latest_end_, api().end_time(commands));
  if (done.end) done.end->seconds = latest_end_;
  return watchdog::Seconds(api().end_time(commands) - api().start_time(commands));
}

void Submitter::release_resources() noexcept {
  const AutoreleasePool pool;
  queue_ = {};
}

}  // namespace weft::runtime::metal
