#include "runtime/backends/check/stream.hpp"

#include "runtime/backends/check/transfers.hpp"
#include "runtime/backends/cpu/stream.hpp"
#include "runtime/core/leaked.hpp"
#include "runtime/core/message.hpp"

#include <thread>

namespace weft::runtime::check {
namespace {

using Direction = backend::Rows::Direction;
using Task = std::function<void()>;

/// How long a launch waits for its kernel to end. Host accesses to a buffer are not detected while a kernel has it
/// open.
constexpr std::chrono::milliseconds launch_timeout(20);

/// Runs a function on a `cpu` stream, in order with its commands. The launch's argument is a `Task*`, which `run`
/// deletes.
class TaskRunner final : public cpu::Runnable {
 public:
  TaskRunner() : Runnable(leaked<TaskKernel>()) {}

  bool is_short(const backend::Launch& /*launch*/) const override { return false; }

  void run(const backend::Launch& launch, cpu::Workers /*workers*/) override {
    const std::unique_ptr<Task> task(*static_cast<Task* const*>(launch.arguments));
    (*task)();
  }

 private:
  struct TaskKernel : image::Kernel {
    TaskKernel() { argument_bytes = argument_alignment = sizeof(Task*); }
  };
};

class Fence final : public backend::Fence {
 public:
  Fence(Ref<backend::Fence> reached, VectorClock commands, QueueOrder& owner)
      : inner(std::move(reached)), clock(std::move(commands)), order(owner) {}

  void wait() override {
    inner->wait_ignoring_failure();
    order.note_finished(clock);
    inner->wait();
  }

  bool ready() override {
    const bool is_ready = inner->ready();
    if (is_ready) order.note_finished(clock);
    return is_ready;
  }

  double seconds_since(const backend::Fence& start) const override {
    return inner->seconds_since(*static_cast<const Fence&>(start).inner);
  }

  const Ref<backend::Fence> inner;
  const VectorClock clock;
  QueueOrder& order;
};

class Stream final : public backend::Stream {
 public:
  Stream(std::unique_ptr<backend::Stream> inner, DeviceState& device)
      : inner_(std::move(inner)), device_(device), number_(++device.order.queues_made) {
    ++device_.order.queues_alive;
  }
  ~Stream() override { --device_.order.queues_alive; }

  void launch(const backend::Launch& launch) override {
    std::unique_lock lock(mutex_);
    const bool starts_now = inner_->idle();
    const std::string& name = static_cast<const cpu::Runnable&>(*launch.program).kernel().name;
    backend::Launch numbered = launch;
    numbered.context.launch = device_.buffers.number_launch();
    device_.add_launch(numbered.context.launch, next_command(name.c_str(), true));
    inner_->launch(numbered);
    lock.unlock();
    const auto deadline = std::chrono::steady_clock::now() + launch_timeout;
    while (starts_now && !inner_->idle() && std::chrono::steady_clock::now() < deadline)
      std::this_thread::sleep_for(std::chrono::microseconds(20));
  }

  void upload(Address to, const void* from, std::size_t bytes) override {
    copy_rows({Direction::upload, to, address_of(from), bytes, 1, bytes, bytes});
  }

  void download(void* to, Address from, std::size_t bytes) override {
    copy_rows({Direction::download, address_of(to), from, bytes, 1, bytes, bytes});
  }

  void copy(Address to, Address from, std::size_t bytes) override {
    copy_rows({Direction::copy, to, from, bytes, 1, bytes, bytes});
  }

  backend::IfSupported<> copy_rows(const backend::Rows& rows) override {
    transfer("a copy", [rows](Buffers& buffers, const Command& command) { return run_copy(buffers, command, rows); });
    return backend::done;
  }

  void write(Address to, std::span<const std::byte> from) override { fill(to, from.size(), from); }

  void fill(Address to, std::size_t bytes, std::span<const std::byte> pattern) override {
    transfer("a fill",
             [=, kept = std::vector(pattern.begin(), pattern.end())](Buffers& buffers, const Command& command) {
               return run_fill(buffers, command, to, bytes, kept);
             });
  }

  Ref<backend::Fence> record() override {
    const std::lock_guard lock(mutex_);
    return make_ref<Fence>(inner_->record(), clock_, device_.order);
  }

  void wait(Ref<backend::Fence> fence) override {
    const std::lock_guard lock(mutex_);
    if (const auto* own = dynamic_cast<const Fence*>(&*fence); own != nullptr && &own->order == &device_.order) {
      inner_->wait(own->inner);
      clock_ |= own->clock;
    } else {
      inner_->wait(std::move(fence));
      submit([this] { device_.order.note_wait_for_other_device(); });
    }
  }

  void finish() override {
    std::unique_lock lock(mutex_);
    const VectorClock submitted = clock_;
    lock.unlock();
    try {
      inner_->finish();
    } catch (...) {
      device_.order.note_finished(submitted);
      throw;
    }
    device_.order.note_finished(submitted);
  }

  /// Only the runtime calls this, so the answer does not order the program's commands.
  bool idle() override { return inner_->idle(); }

 private:
  Command next_command(const char* name, bool is_kernel) {
    clock_ |= device_.order.finished();
    clock_ |= {number_, ++time_};
    return {{number_, time_, name, is_kernel}, clock_};
  }

  void submit(Task work) {
    auto task = std::make_unique<Task>(std::move(work));
    Task* const argument = task.get();
    inner_->launch({&leaked<TaskRunner>(), {1, 1, 1}, {1, 1, 1}, static_cast<const void*>(&argument), {}});
    std::ignore = task.release();
  }

  /// Queues a copy or fill. `work` returns its race, if any, which the next wait throws.
  template <class Work> void transfer(const char* name, Work work) {
    const std::lock_guard lock(mutex_);
    auto run = [this, work = std::move(work), command = next_command(name, false)]() mutable {
      device_.order.start(command);
      return work(device_.buffers, command);
    };
    const auto report = [name](const std::optional<CommandHistory::Race>& race) {
      if (race) fail(errc::kernel_failed, race->describe(concat("by ", name)));
    };
    if (!inner_->idle()) {
      submit([run = std::move(run), report]() mutable { report(run()); });
    } else if (const auto race = run()) {
      submit([race, report] { report(race); });
    }
  }

  const std::unique_ptr<backend::Stream> inner_;
  DeviceState& device_;
  const std::uint32_t number_;

  std::mutex mutex_;  ///< keeps the commands' times in the order of the commands
  std::uint32_t time_ = 0;
  VectorClock clock_;
};

}  // namespace

std::unique_ptr<backend::Stream> make_stream(std::unique_ptr<backend::Stream> inner, DeviceState& device) {
  return std::make_unique<Stream>(std::move(inner), device);
}

}  // namespace weft::runtime::check
