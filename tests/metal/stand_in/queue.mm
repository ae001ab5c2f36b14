// Command queues, each with a thread that plays the GPU, and command buffers.
#include "commands.h"

#include <chrono>
#include <deque>
#include <thread>

namespace stand_in {
namespace {

std::atomic<const char*> next_failure = nullptr;
std::atomic<long> commits = 0;

double now() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }

void execute(Work& work) {
  const double start_time = now();
  const char* const failure = work.steps.empty() ? nullptr : next_failure.exchange(nullptr);
  if (failure == nullptr)
    for (const auto& step : work.steps) step();
  const bool has_time = !work.steps.empty();
  work.steps.clear();
  work.references.clear();
  const std::lock_guard lock(work.mutex);
  work.status = failure != nullptr ? Status::error : Status::completed;
  if (failure != nullptr) work.error = failure;
  if (has_time) {
    work.start_time = start_time;
    work.end_time = now();
  }
  work.completed.notify_all();
}

struct Queue : State {
  Queue(const Model& owner, std::size_t most) : model(owner), max_command_buffers(most) {}
  ~Queue() override {
    submit(nullptr);
    gpu.join();
  }

  void submit(std::shared_ptr<Work> work) {
    const std::lock_guard lock(mutex);
    waiting.push_back(std::move(work));
    arrived.notify_one();
  }

  std::shared_ptr<Work> take() {
    std::unique_lock lock(mutex);
    arrived.wait(lock, [&] { return !waiting.empty(); });
    std::shared_ptr<Work> work = std::move(waiting.front());
    waiting.pop_front();
    return work;
  }

  const Model& model;
  const std::size_t max_command_buffers;
  std::atomic<std::size_t> command_buffers = 0;
  std::mutex mutex;
  std::condition_variable arrived;
  std::deque<std::shared_ptr<Work>> waiting;
  std::thread gpu{[this] {
    while (const std::shared_ptr<Work> work = take()) execute(*work);
  }};
};

struct CommandBuffer : State {
  explicit CommandBuffer(id owner) : queue(owner) {
    Queue& state = as<Queue>(owner);
    work->model = &state.model;
    // Metal would block until one completes, and never tell of those that are complete and leaked.
    require(++state.command_buffers <= state.max_command_buffers, "a queue has more than its ",
            state.max_command_buffers, " command buffers: they leak, or the caller would block");
  }
  ~CommandBuffer() override { --as<Queue>(queue.get()).command_buffers; }

  void require_open(const char* action) const {
    const std::lock_guard lock(work->mutex);
    require(work->status == Status::not_enqueued, "cannot ", action, ": the command buffer is already committed");
    require(!work->is_encoding, "cannot ", action, ": an encoder has not been ended");
  }

  Strong queue;
  std::shared_ptr<Work> work = std::make_shared<Work>();
};

}  // namespace

id new_queue(const Model& model, std::size_t max_command_buffers) {
  return create("MTLCommandQueue", new Queue(model, max_command_buffers));
}

}  // namespace stand_in

using namespace stand_in;

/// Makes the next command buffer that runs fail, with this description.
STAND_IN_EXPORT void stand_in_fail_next(const char* description) { next_failure = description; }
STAND_IN_EXPORT long stand_in_count_commits() { return commits; }

@interface MTLCommandQueue : NSObject
@end

@implementation MTLCommandQueue
- (id)commandBuffer {
  return autorelease(create("MTLCommandBuffer", new CommandBuffer(self)));
}
@end

@interface MTLCommandBuffer : NSObject
@end

@implementation MTLCommandBuffer
- (id)computeCommandEncoder {
  as<CommandBuffer>(self).require_open("start an encoder");
  return autorelease(new_compute_encoder(as<CommandBuffer>(self).work));
}
- (id)blitCommandEncoder {
  as<CommandBuffer>(self).require_open("start an encoder");
  return autorelease(new_blit_encoder(as<CommandBuffer>(self).work));
}
- (void)commit {
  const CommandBuffer& commands = as<CommandBuffer>(self);
  commands.require_open("commit");
  commands.work->status = Status::committed;
  ++commits;
  as<Queue>(commands.queue.get()).submit(commands.work);
}
- (void)waitUntilCompleted {
  Work& work = *as<CommandBuffer>(self).work;
  std::unique_lock lock(work.mutex);
  require(work.status != Status::not_enqueued, "waiting for a command buffer that is not committed would never end");
  work.completed.wait(lock, [&] { return work.status >= Status::completed; });
}
- (NSUInteger)status {
  Work& work = *as<CommandBuffer>(self).work;
  const std::lock_guard lock(work.mutex);
  return static_cast<NSUInteger>(work.status);
}
- (id)error {
  Work& work = *as<CommandBuffer>(self).work;
  const std::lock_guard lock(work.mutex);
  id error = nullptr;
  if (work.status == Status::error) set_error(&error, work.error);
  return error;
}
- (double)GPUStartTime {
  Work& work = *as<CommandBuffer>(self).work;
  const std::lock_guard lock(work.mutex);
  return work.start_time;
}
- (double)GPUEndTime {
  Work& work = *as<CommandBuffer>(self).work;
  const std::lock_guard lock(work.mutex);
  return work.end_time;
}
@end
