#include "runtime/backends/vulkan/submitter.hpp"

#include "runtime/backends/cpu/system.hpp"
#include "runtime/backends/vulkan/encoder.hpp"

namespace weft::runtime::vulkan {
namespace {

using namespace std::chrono_literals;

/// From this many commands on, a batch is timed to check the planner. Fewer are not worth two timestamps.
constexpr std::size_t least_timed_commands = 4;
constexpr auto max_open_time = 100us;
/// A thread that sleeps in a driver wakes tens of microseconds late.
constexpr auto max_spin_time = 1ms;

}  // namespace

Submitter::Submitter(Context& context) : context_(context), queue_(context.least_used_queue()) {
  constexpr const char* action = "create a queue";
  auto timeline = blank<VkSemaphoreTypeCreateInfo>(VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
  timeline.semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE;
  auto semaphore = blank<VkSemaphoreCreateInfo>(VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO);
  extend(semaphore, timeline);
  semaphore_ = context.create(action, &Api::vkCreateSemaphore, &Api::vkDestroySemaphore, semaphore);

  auto pool = blank<VkCommandPoolCreateInfo>(VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO);
  pool.flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT | VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT;
  pool.queueFamilyIndex = context.physical().queue_family;
  command_pool_ = context.create(action, &Api::vkCreateCommandPool, &Api::vkDestroyCommandPool, pool);

  auto queries = blank<VkQueryPoolCreateInfo>(VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO);
  queries.queryType = VK_QUERY_TYPE_TIMESTAMP;
  queries.queryCount = query_count * max_batches;
  queries_ = context.create(action, &Api::vkCreateQueryPool, &Api::vkDestroyQueryPool, queries);

  spare_commands_.reserve(max_batches);
  background_ = cpu::start_thread("weft vulkan", [this] { run_background(); });
  ++queue_.streams;
}

// A timestamp with no work before it in its batch does not close the batch. So "record, launch, record" is one
// submission, and the time between submissions is not measured.
Submitter::Mark Submitter::mark() {
  Lock lock(mutex_);
  open(lock);
  const BatchNumber number = open_number();
  const bool follows_work = last_work_ == number;
  Ref<Timestamp>& slot = batch(number).times[follows_work];
  if (!slot) {
    slot = make_ref<Timestamp>();
    slot->batch = number;
    write_timestamp(number, follows_work ? after : before);
  }
  Mark mark{last_work_, slot};
  follows_work ? close_through(number) : arm_timer();
  return mark;
}

std::optional<watchdog::Work> Submitter::combine(std::span<const watchdog::Work> works) {
  const Lock lock(mutex_);
  if (retired_ < submitted_) retire_through(read_semaphore());
  watchdog::Load load;
  for (const watchdog::Work& each : works) {
    const watchdog::Work work = planner_.estimate(each);
    if (work.untimed != 0 || !load.has_room_for(work)) return std::nullopt;
    load.add(work);
  }
  return watchdog::Work{.time = load.time, .commands = load.commands};
}

void Submitter::follow(Ref<Submitter> other, BatchNumber number) {
  Lock lock(mutex_);
  Batch& waiting = open_for_dependency(lock);
  waiting.followed = std::move(other);
  waiting.followed_number = number;
  count_command(false);
}

void Submitter::hold_for(Ref<backend::Fence> fence) {
  Lock lock(mutex_);
  open_for_dependency(lock).held_for = std::move(fence);
  last_held_ = count_command(false);
}

BatchNumber Submitter::flush() {
  const Lock lock(mutex_);
  close_through(open_number());
  return last_work_;
}

void Submitter::flush_through(BatchNumber number) {
  const Lock lock(mutex_);
  close_through(number);
}

bool Submitter::is_submitted(BatchNumber number) {
  const Lock lock(mutex_);
  return submitted_ >= number;
}

bool Submitter::is_finished(BatchNumber number) {
  const Lock lock(mutex_);
  if (retired_ >= number) return true;
  failure_.throw_if_any();
  retire_through(read_semaphore());
  return retired_ >= number;
}

void Submitter::wait_until_finished(BatchNumber number) {
  Lock lock(mutex_);
  wait_until_finished(lock, number);
}

void Submitter::wait_until_released() {
  Lock lock(mutex_);
  wait_until_submitted(lock, last_held_);
}

void Submitter::stop() noexcept {
  Lock lock(mutex_);
  try {
    wait_until_finished(lock, is_open_ ? open_number() : closed_);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the queue's last wait has reported it
  }
  stopping_ = true;
  lock.unlock();
  wake_background_.notify_one();
  background_.join();
  lock.lock();
  batches_ = {};  // After a failure, two streams' batches may still refer to each other's.
  --queue_.streams;
}

/// Makes sure that a batch is open. Gives whether it is a new one, with nothing before it.
bool Submitter::open(Lock& lock) {
  context_.throw_if_shut_down();
  failure_.throw_if_any();
  while (!is_open_ && closed_ - retired_ == max_batches) wait_until_finished(lock, retired_ + 1);
  if (is_open_) return false;
  if (retired_ < submitted_) retire_through(read_semaphore());

  VkCommandBuffer commands = take_command_buffer();
  auto begin = blank<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
  begin.flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
  context_.check(context_.api().vkBeginCommandBuffer(commands, &begin), "record commands");
  batch(open_number()).commands = commands;
  is_open_ = true;
  close_by_ = Clock::now() + max_open_time;
  return retired_ == closed_;
}

bool Submitter::open_for_work(Lock& lock, const watchdog::Work& work) {
  bool was_idle = open(lock);
  // Other threads may add to the batch while `open` waits for room.
  for (; !batch(open_number()).load.has_room_for(planner_.estimate(work)); was_idle = open(lock))
    close_through(open_number());
  Batch& taker = batch(open_number());
  taker.load.add(planner_.estimate(work));
  if (!taker.is_timed && (taker.load.untimed != 0 || taker.load.commands >= least_timed_commands)) {
    taker.is_timed = true;
    write_timestamp(open_number(), timing_start);
  }
  return was_idle;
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

/// A dependency holds back the whole of a batch, so it needs an empty one.
Submitter::Batch& Submitter::open_for_dependency(Lock& lock) {
  // Other threads may add to the batch while `open` waits for room.
  for (open(lock); last_work_ == open_number() || batch(open_number()).times.front(); open(lock))
    close_through(open_number());
  return batch(open_number());
}

VkCommandBuffer Submitter::take_command_buffer() {
  VkCommandBuffer commands = VK_NULL_HANDLE;
  if (spare_commands_.empty()) {
    auto info = blank<VkCommandBufferAllocateInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO);
    info.commandPool = command_pool_.get();
    info.commandBufferCount = 1;
    context_.call("record commands", &Api::vkAllocateCommandBuffers, &info, &commands);
  } else {
    commands = spare_commands_.back();
    spare_commands_.pop_back();
  }
  return commands;
}

BatchNumber Submitter::count_command(bool close_at_once) {
  const BatchNumber number = last_work_ = open_number();
  close_at_once ? close_through(number) : arm_timer();
  return number;
}

void Submitter::arm_timer() {
  if (std::exchange(background_sleeps_, false)) wake_background_.notify_one();
}

void Submitter::close_through(BatchNumber number) {
  if (!is_open_ || number < open_number()) return;
  is_open_ = false;
  ++closed_;
  submit_closed();
}

void Submitter::submit_closed() {
  failure_.throw_if_any();
  submitted_more_.notify_all();  // They wake once the lock is free.
  try {
    for (; submitted_ < closed_ && !batch(submitted_ + 1).held_for; ++submitted_) submit(submitted_ + 1);
  } catch (...) {
    failure_ = SavedError::current();
    drain();
    throw;
  }
  if (submitted_ < closed_) wake_background_.notify_one();
}

/// Whoever hears of a failure may free what the submitted batches use.
void Submitter::drain() const noexcept {
  try {
    wait_for_semaphore(submitted_);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the first failure is the one to report
  }
}

void Submitter::submit(BatchNumber number) {
  const Batch& work = batch(number);
  context_.throw_if_shut_down();
  if (work.is_timed) write_timestamp(number, timing_end);
  if (context_.has_unified_buffers) show_to_host(context_.api(), work.commands);
  context_.check(context_.api().vkEndCommandBuffer(work.commands), "record commands");

  VkSemaphore own = semaphore_.get();
  auto values = blank<VkTimelineSemaphoreSubmitInfo>(VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
  auto info = blank<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
  extend(info, values);
  info.commandBufferCount = 1;
  info.pCommandBuffers = &work.commands;
  info.signalSemaphoreCount = values.signalSemaphoreValueCount = 1;
  info.pSignalSemaphores = &own;
  values.pSignalSemaphoreValues = &number;

  VkSemaphore followed = work.followed ? work.followed->semaphore_.get() : VK_NULL_HANDLE;
  constexpr VkPipelineStageFlags everything = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  info.waitSemaphoreCount = values.waitSemaphoreValueCount = work.followed ? 1 : 0;
  info.pWaitSemaphores = &followed;
  info.pWaitDstStageMask = &everything;
  values.pWaitSemaphoreValues = &work.followed_number;
  context_.submit(queue_, info);
}

void Submitter::wait_until_submitted(Lock& lock, BatchNumber number) {
  close_through(number);
  submitted_more_.wait(lock, [&] { return submitted_ >= number || failure_; });
  if (submitted_ < number) failure_.throw_if_any();
}

void Submitter::wait_until_finished(Lock& lock, BatchNumber number) {
  if (retired_ >= number) return;
  wait_until_submitted(lock, number);
  lock.unlock();
  try {
    wait_for_semaphore(number);
  } catch (...) {
    lock.lock();
    throw;
  }
  lock.lock();
  retire_through(number);
}

bool Submitter::spin_until(BatchNumber number) const {
  try {
    for (const auto deadline = Clock::now() + max_spin_time; Clock::now() < deadline;)
      if (read_semaphore() >= number) return true;
  } catch (const error&) {  // NOLINT(bugprone-empty-catch): the work may still run, so the caller must sleep on it
  }
  return false;
}

void Submitter::wait_for_semaphore(BatchNumber number) const {
  if (!context_.physical().description.software && spin_until(number)) return;
  VkSemaphore semaphore = semaphore_.get();
  auto info = blank<VkSemaphoreWaitInfo>(VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO);
  info.semaphoreCount = 1;
  info.pSemaphores = &semaphore;
  info.pValues = &number;
  context_.call("wait for a queue", &Api::vkWaitSemaphores, &info, UINT64_MAX);
  read_semaphore();  // Finds a loss that the wait did not report.
}

BatchNumber Submitter::read_semaphore() const {
  constexpr const char* action = "wait for a queue";
  BatchNumber value = 0;
  context_.call(action, &Api::vkGetSemaphoreCounterValue, semaphore_.get(), &value);
  // Some drivers release the waiters of a lost device by setting every bit, and report success.
  if (value == UINT64_MAX) context_.check(VK_ERROR_DEVICE_LOST, action);
  return value;
}

void Submitter::retire_through(BatchNumber number) {
  for (; retired_ < number; ++retired_) {
    const BatchNumber next = retired_ + 1;
    Batch& done = batch(next);
    for (const Query side : {before, after})
      if (done.times[side]) done.times[side]->ticks = read_timestamp(next, side);
    if (done.is_timed)
      planner_.learn(done.load, watchdog::Seconds(context_.physical().seconds_between(
                                    read_timestamp(next, timing_start), read_timestamp(next, timing_end))));
    spare_commands_.push_back(done.commands);
    done = {};
  }
}

/// Waits for the fences that hold batches back, and closes batches that have been open too long.
void Submitter::run_background() {
  Lock lock(mutex_);
  while (!stopping_) {
    try {
      take_background_turn(lock);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it is in `failure_`, for the next caller
    }
  }
}

void Submitter::take_background_turn(Lock& lock) {
  if (failure_ || (submitted_ == closed_ && !is_open_)) {
    background_sleeps_ = true;
    wake_background_.wait(lock);
    background_sleeps_ = false;
  } else if (submitted_ < closed_) {
    Batch& held = batch(submitted_ + 1);
    const Ref<backend::Fence> fence = held.held_for;
    lock.unlock();
    fence->wait_ignoring_failure();
    lock.lock();
    held.held_for = {};
    submit_closed();
  } else if (const Clock::time_point deadline = close_by_; Clock::now() < deadline) {
    wake_background_.wait_until(lock, deadline);
  } else {
    close_through(open_number());
  }
}

}  // namespace weft::runtime::vulkan
