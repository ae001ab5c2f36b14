#include "runtime/backends/vulkan/submitter.hpp"

#include "runtime/backends/vulkan/encoder.hpp"

namespace weft::runtime::vulkan {
namespace {

using namespace std::chrono_literals;

/// A batch with this many commands is timed, to check the estimates. Fewer are not worth two timestamps.
constexpr std::size_t min_timed_commands = 4;
constexpr auto max_open_time = 100us;
/// How long to poll before sleeping, since a thread that sleeps in a driver wakes tens of microseconds late.
constexpr auto max_spin_time = 1ms;

}  // namespace

Submitter::Submitter(Context& context, priority level)
    : SubmissionRing(max_batches, {.max_open_time = max_open_time}),
      context_(context),
      queue_(context.least_used_queue(level)),
      semaphore_(create_timeline(context)),
      command_pool_(create_transient_pool(context, context.physical().queue_family)) {
  auto queries = make_struct<VkQueryPoolCreateInfo>(VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO);
  queries.queryType = VK_QUERY_TYPE_TIMESTAMP;
  queries.queryCount = query_count * max_batches;
  queries_ = context.create("create a queue", &Api::vkCreateQueryPool, &Api::vkDestroyQueryPool, queries);

  spare_commands_.reserve(max_batches);
  start("weft vulkan");
  ++queue_.streams;
}

// A timestamp with no work before it in its batch does not close the batch. So "record, launch, record" is one
// submission, and the time between submissions is not measured.
Submitter::Mark Submitter::mark() {
  Lock held = lock();
  open(held);
  const BatchNumber number = open_number();
  const bool follows_work = last_work() == number;
  Ref<Timestamp>& slot = batch(number).times[follows_work];
  if (!slot) {
    slot = make_ref<Timestamp>();
    slot->batch = number;
    write_timestamp(number, follows_work ? after : before);
  }
  Mark mark{last_work(), slot};
  follows_work ? close_through(number) : arm_timer();
  return mark;
}

void Submitter::follow(Ref<Submitter> other, BatchNumber number) {
  Lock held = lock();
  open_for_dependency(held);
  Batch& waiting = batch(open_number());
  waiting.after = {other->semaphore_.get(), number};
  waiting.followed = std::move(other);
  count_command(false);
}

bool Submitter::try_copy_engine(const HostTransfer& transfer) {
  const std::optional<QueuePlace>& place = context_.physical().copy_queues[transfer.is_to_host];
  if (!place) return false;
  Lock held = lock();
  open_for_dependency(held);
  const BatchNumber earlier = open_number() - 1;
  if (submitted() != earlier) return false;
  std::optional<CopyEngine>& engine = copy_engines_[transfer.is_to_host];
  if (!engine) engine.emplace(context_, place->family);
  batch(open_number()).after = engine->submit(transfer, {semaphore_.get(), earlier});
  count_command(false);
  return true;
}

void Submitter::begin(BatchNumber number) {
  if (spare_commands_.empty()) spare_commands_.push_back(allocate_commands(context_, command_pool_.get()));
  begin_commands(context_, spare_commands_.back());
  batch(number).commands = spare_commands_.back();
  spare_commands_.pop_back();
}

void Submitter::release_resources() noexcept {
  batches_ = {};
  --queue_.streams;
}

void Submitter::start_timing_if_useful() {
  const watchdog::Load& load = load_of(open_number());
  if (load.untimed == 0 && load.commands < min_timed_commands) return;
  if (!std::exchange(batch(open_number()).is_timed, true)) write_timestamp(open_number(), timing_start);
}

void Submitter::write_timestamp(BatchNumber number, Query which) {
  context_.api().vkResetQueryPool(context_.device(), queries_.get(), query_of(number, which), 1);
  context_.api().vkCmdWriteTimestamp(batch(number).commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries_.get(),
                                     query_of(number, which));
}

std::uint64_t Submitter::read_timestamp(BatchNumber number, Query which) const {
  std::uint64_t ticks = 0;
  context_.call("read the time", &Api::vkGetQueryPoolResults, queries_.get(), query_of(number, which), 1, sizeof ticks,
                &ticks, sizeof ticks, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
  return ticks;
}

void Submitter::submit(BatchNumber number) {
  const Batch& work = batch(number);
  context_.throw_if_shut_down();
  if (work.is_timed) write_timestamp(number, timing_end);
  if (context_.has_unified_buffers) make_visible_to_host(context_.api(), work.commands);
  submit_between(context_, queue_, work.after, work.commands, {semaphore_.get(), number});
}

BatchNumber Submitter::block(BatchNumber number, Lock* lock) {
  if (lock != nullptr) lock->unlock();
  try {
    wait_for_semaphore(number);
  } catch (...) {
    if (lock != nullptr) lock->lock();
    throw;
  }
  if (lock != nullptr) lock->lock();
  return number;
}

bool Submitter::spin_until(BatchNumber number) {
  try {
    for (const auto deadline = Clock::now() + max_spin_time; Clock::now() < deadline;)
      if (poll() >= number) return true;
  } catch (const error&) {  // NOLINT(bugprone-empty-catch): the work may still run, so the caller must sleep on it
  }
  return false;
}

void Submitter::wait_for_semaphore(BatchNumber number) {
  if (!context_.physical().description.software && spin_until(number)) return;
  VkSemaphore semaphore = semaphore_.get();
  auto info = make_struct<VkSemaphoreWaitInfo>(VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO);
  info.semaphoreCount = 1;
  info.pSemaphores = &semaphore;
  info.pValues = &number;
  context_.call("wait for a queue", &Api::vkWaitSemaphores, &info, UINT64_MAX);
  poll();  // Detects a device loss that the wait did not report.
}

BatchNumber Submitter::poll() {
  constexpr const char* action = "wait for a queue";
  BatchNumber value = 0;
  context_.call(action, &Api::vkGetSemaphoreCounterValue, semaphore_.get(), &value);
  // Some drivers release the waiters of a lost device by setting every bit, and report success.
  if (value == UINT64_MAX) context_.check(VK_ERROR_DEVICE_LOST, action);
  return value;
}

std::optional<watchdog::Seconds> Submitter::retire(BatchNumber number) {
  Batch& done = batch(number);
  for (const Query side : {before, after})
    if (done.times[side]) done.times[side]->ticks = read_timestamp(number, side);
  std::optional<watchdog::Seconds> time;
  if (done.is_timed)
    time = watchdog::Seconds(
        context_.physical().seconds_between(read_timestamp(number, timing_start), read_timestamp(number, timing_end)));
  spare_commands_.push_back(done.commands);
  done = {};
  return time;
}

}  // namespace weft::runtime::vulkan
