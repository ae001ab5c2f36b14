#include "runtime/backends/metal/submitter.hpp"

#include "runtime/backends/cpu/system.hpp"
#include "runtime/message.hpp"

#include <algorithm>

namespace weft::runtime::metal {
namespace {

/// One that runs, and one that is ready to.
constexpr BatchNumber batches_to_keep_busy = 2;

}  // namespace

Submitter::Submitter(backend::Device& owner, const Gpu& gpu, const Memory& memory)
    : owner_(owner), gpu_(gpu), memory_(memory) {
  const AutoreleasePool pool;
  // With room to spare, so that asking for a command buffer never blocks under the lock.
  queue_ = Owned(api().new_queue(gpu.device.get(), 2 * max_batches));
  if (!queue_) fail(errc::out_of_memory, "Metal cannot make another queue on ", gpu.description.model);
  background_ = cpu::start_thread("weft metal", [this] { run_background(); });
}

Ref<Timestamp> Submitter::mark() {
  const AutoreleasePool pool;
  Lock lock(mutex_);
  retire_finished();
  // The end of work that is over would be too early a time.
  if (is_open_ || retired_ == closed_) {
    if (Batch& last = open(lock); last.load.commands == 0) encode_marker(last);
    close();
  }
  Ref<Timestamp>& end = batch(closed_).end;
  if (!end) {
    end = make_ref<Timestamp>();
    end->batch = closed_;
  }
  return end;
}

void Submitter::hold_for(Ref<backend::Fence> fence) {
  const AutoreleasePool pool;
  Lock lock(mutex_);
  // Other threads may add to a batch while `open` waits for room.
  while (open(lock).load.commands != 0) close();
  Batch& held = batch(closed_ + 1);
  encode_marker(held);
  held.held_for = std::move(fence);
  last_held_ = count_command(watchdog::Work::of_transfer(0));
}

void Submitter::wait_until_released() {
  const AutoreleasePool pool;
  Lock lock(mutex_);
  const BatchNumber number = last_held_;
  if (number > closed_) close();
  progress_.wait(lock, [&] { return committed_ >= number; });
}

BatchNumber Submitter::flush() {
  const AutoreleasePool pool;
  const Lock lock(mutex_);
  close();
  return closed_;
}

bool Submitter::is_finished(BatchNumber number) {
  const AutoreleasePool pool;
  const Lock lock(mutex_);
  retire_finished();
  throw_if_lost();
  return retired_ >= number;
}

void Submitter::wait_until_finished(BatchNumber number) {
  const AutoreleasePool pool;
  Lock lock(mutex_);
  await(lock, number);
  throw_if_lost();
}

void Submitter::stop() noexcept {
  const AutoreleasePool pool;
  Lock lock(mutex_);
  close();
  await(lock, closed_);
  stopping_ = true;
  lock.unlock();
  progress_.notify_all();
  background_.join();
  queue_ = {};
}

Submitter::Batch& Submitter::open(Lock& lock) {
  while (!is_open_ && closed_ - retired_ == max_batches) await(lock, retired_ + 1);
  throw_if_lost();
  Batch& next = batch(closed_ + 1);
  if (!is_open_) next.commands = Commands(queue_.get());
  is_open_ = true;
  return next;
}

/// A command buffer without work may never reach the GPU, and then has no times.
void Submitter::encode_marker(Batch& open) { open.commands.blit_fill(memory_.placeholder(0), 4, 0); }

BatchNumber Submitter::count_command(const watchdog::Work& work) {
  const BatchNumber number = closed_ + 1;
  batch(number).load.add(work);
  if (closed_ - retired_ < batches_to_keep_busy) close();
  return number;
}

void Submitter::close() {
  if (!std::exchange(is_open_, false)) return;
  batch(++closed_).commands.end_encoding();
  commit_closed();
}

void Submitter::commit_closed() {
  while (committed_ < closed_ && !batch(committed_ + 1).held_for) api().commit(batch(++committed_).commands.get());
  progress_.notify_all();
}

void Submitter::retire_finished() {
  for (; retired_ < committed_; ++retired_) {
    Batch& oldest = batch(retired_ + 1);
    Id commands = oldest.commands.get();
    const UInt status = api().status(commands);
    if (status < MTLCommandBufferStatusCompleted) break;
    api().wait_until_completed(commands);  // The time may come a moment after the status.
    if (status == MTLCommandBufferStatusError) {
      try {
        owner_.lose(
            concat(gpu_.description.model, " failed to run a command buffer: ", explain(api().error(commands))));
      } catch (const error&) {  // NOLINT(bugprone-empty-catch): `throw_if_lost` gives it to whoever asks next
      }
    }
    planner_.learn(oldest.load, watchdog::Seconds(api().end_time(commands) - api().start_time(commands)));
    // Command buffers that share no buffer may overlap.
    latest_end_ = std::max(latest_end_, api().end_time(commands));
    if (oldest.end) oldest.end->seconds = latest_end_;
    oldest = {};
  }
  if (closed_ - retired_ < batches_to_keep_busy) close();
}

void Submitter::await(Lock& lock, BatchNumber number) {
  if (number > closed_) close();
  while (retired_ < number) {
    if (retired_ == committed_) {
      progress_.wait(lock);
      continue;
    }
    const Owned oldest = Owned::retain(batch(retired_ + 1).commands.get());
    lock.unlock();
    api().wait_until_completed(oldest.get());
    lock.lock();
    retire_finished();
  }
}

void Submitter::throw_if_lost() {
  if (const std::string* const reason = owner_.loss()) fail(errc::device_lost, *reason);
}

/// Retires batches, which lets the open one go, and waits for the fences that hold batches back.
void Submitter::run_background() {
  Lock lock(mutex_);
  while (!stopping_) {
    const AutoreleasePool pool;
    if (retired_ < committed_) {
      await(lock, retired_ + 1);
    } else if (committed_ < closed_) {
      Batch& held = batch(committed_ + 1);
      const Ref<backend::Fence> fence = held.held_for;
      lock.unlock();
      fence->wait_ignoring_failure();
      lock.lock();
      held.held_for = {};
      commit_closed();
    } else {
      progress_.wait(lock);
    }
  }
}

}  // namespace weft::runtime::metal
