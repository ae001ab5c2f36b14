#include "runtime/backends/cpu/stream.hpp"

#include "runtime/backends/cpu/command_ring.hpp"
#include "runtime/os/float_environment.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace weft::runtime::cpu {
namespace {

/// The size of a copy or fill that takes about as long as waking a thread.
constexpr std::size_t short_bytes = std::size_t{64} << 10;
/// The bytes of a large copy or fill that a core takes at a time.
constexpr std::size_t batch_bytes = std::size_t{1} << 20;
/// How often the dispatcher checks for commands, and so the longest that a short launch waits to start.
constexpr std::chrono::microseconds poll_interval(200);

std::byte* pointer_to(Address address) { return reinterpret_cast<std::byte*>(address); }

void run_range(const Copy& copy, std::size_t first, std::size_t end) {
  std::memcpy(copy.to + first, copy.from + first, end - first);
}

void run_range(const Fill& fill, std::size_t first, std::size_t end) {
  std::array<std::uint32_t, 16> line;
  line.fill(fill.pattern);
  for (; end - first >= sizeof line; first += sizeof line) std::memcpy(fill.to + first, line.data(), sizeof line);
  std::memcpy(fill.to + first, line.data(), end - first);
}

/// Copies a range of a pitched copy. `first` and `end` count bytes as if the rows were contiguous.
void run_range(const backend::Rows& rows, std::size_t first, std::size_t end) {
  for (std::size_t row = first / rows.bytes, offset = first % rows.bytes; first < end; ++row, offset = 0) {
    const std::size_t bytes = std::min(rows.bytes - offset, end - first);
    std::memcpy(pointer_to(rows.to + row * rows.to_pitch + offset),
                pointer_to(rows.from + row * rows.from_pitch + offset), bytes);
    first += bytes;
  }
}

std::size_t size_of(const auto& transfer) { return transfer.bytes; }
std::size_t size_of(const backend::Rows& rows) { return rows.bytes * rows.count; }

template <class Transfer> class TransferJob final : public Job {
 public:
  explicit TransferJob(const Transfer& transfer)
      : Job(size_of(transfer), batch_bytes, batch_bytes), transfer_(transfer) {}

 private:
  void run(Workspace& /*workspace*/, std::uint64_t first, std::uint64_t end) override {
    run_range(transfer_, first, end);
  }

  const Transfer& transfer_;
};

/// An in-order stream on the CPU. One thread at a time runs the oldest command: either the stream's dispatcher, or a
/// thread that is waiting for the stream anyway.
///
/// A launch never runs inside the call that submits it, since even a one-thread kernel may run for hours. While
/// commands keep arriving, the dispatcher polls instead of sleeping, which spares short launches the system call that
/// wakes it. A short launch followed by a wait therefore involves no second thread.
class Stream final : public backend::Stream {
 public:
  explicit Stream(Workers workers) : workers_(workers) {}

  ~Stream() override {
    Lock lock(mutex_);
    stopping_ = true;
    work_arrived_.notify_one();
    lock.unlock();
    if (dispatcher_.joinable()) dispatcher_.join();
  }

  void launch(const backend::Launch& launch) override {
    const auto& program = static_cast<const Runnable&>(*launch.program);
    const Payload arguments{launch.arguments, program.kernel().argument_bytes, program.kernel().argument_alignment};
    Lock lock(mutex_);
    make_room(lock, arguments);
    backend::Launch kept = launch;
    kept.arguments = ring_.keep(arguments);
    push(kept, program.is_short(launch));
  }

  void upload(Address to, const void* from, std::size_t bytes) override {
    transfer(Copy{pointer_to(to), static_cast<const std::byte*>(from), bytes});
  }

  void download(void* to, Address from, std::size_t bytes) override {
    transfer(Copy{static_cast<std::byte*>(to), pointer_to(from), bytes});
  }

  void copy(Address to, Address from, std::size_t bytes) override {
    transfer(Copy{pointer_to(to), pointer_to(from), bytes});
  }

  void write(Address to, std::span<const std::byte> from) override {
    const Payload source{from.data(), from.size()};
    Lock lock(mutex_);
    if (ring_.empty()) return run_range(Copy{pointer_to(to), from.data(), from.size()}, 0, from.size());
    make_room(lock, source);
    push(Copy{pointer_to(to), ring_.keep(source), from.size()}, true);
  }

  void fill(Address to, std::size_t bytes, std::span<const std::byte> pattern) override {
    std::array<std::byte, 4> word;
    for (std::size_t i = 0; i < word.size(); ++i) word[i] = pattern[i % pattern.size()];
    transfer(Fill{pointer_to(to), bytes, std::bit_cast<std::uint32_t>(word)});
  }

  backend::IfSupported<> copy_rows(const backend::Rows& rows) override {
    transfer(rows);
    return backend::done;
  }

  Ref<backend::Fence> record() override {
    Ref<Fence> fence = make_ref<Fence>();
    Lock lock(mutex_);
    if (ring_.empty()) {
      fence->reach(problem_);
    } else {
      make_room(lock, {});
      push(Signal{fence}, false);
    }
    return fence;
  }

  void wait(Ref<backend::Fence> fence) override {
    Lock lock(mutex_);
    make_room(lock, {});
    push(Await{std::move(fence)}, true);
  }

  void finish() override {
    Lock lock(mutex_);
    run_until(lock, ring_.pushed());
    std::exchange(problem_, {}).throw_if_any();
  }

  bool idle() override {
    const Lock lock(mutex_);
    return ring_.empty();
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  template <class Transfer> void transfer(const Transfer& command) {
    const bool is_short = size_of(command) <= short_bytes;
    Lock lock(mutex_);
    if (is_short && ring_.empty()) return run_range(command, 0, size_of(command));
    make_room(lock, {});
    push(command, is_short);
  }

  void make_room(Lock& lock, const Payload& payload) {
    if (!dispatcher_.joinable()) dispatcher_ = os::start_thread("weft queue", [this] { dispatch(); });
    // Freeing many slots at once saves a sleep for each later command.
    while (!ring_.has_room(payload)) run_until(lock, ring_.popped() + divide_up(ring_.pushed() - ring_.popped(), 8));
  }

  void push(Command command, bool is_short) {
    ring_.push(std::move(command));
    if (!is_short || dispatcher_asleep_) work_arrived_.notify_one();
  }

  /// Returns when `count` commands have finished. Runs them on this thread if no other thread is running them.
  void run_until(Lock& lock, std::uint64_t count) {
    while (ring_.popped() < count) {
      if (running_) {
        earliest_awaited_ = std::min(earliest_awaited_, count);
        progressed_.wait(lock);
      } else {
        run_front(lock);
      }
    }
    if (!ring_.empty() && !running_) work_arrived_.notify_one();
  }

  void dispatch() {
    Lock lock(mutex_);
    for (std::uint64_t seen = 0; !stopping_;) {
      if (!ring_.empty() && !running_) {
        run_front(lock);
      } else if (std::exchange(seen, ring_.pushed()) != ring_.pushed()) {
        work_arrived_.wait_for(lock, poll_interval);
      } else {
        dispatcher_asleep_ = true;
        work_arrived_.wait(lock);
        dispatcher_asleep_ = false;
      }
    }
  }

  void run_front(Lock& lock) {
    const Command& command = ring_.front();
    if (const auto* const signal = std::get_if<Signal>(&command)) {
      signal->fence->reach(problem_);
    } else {
      running_ = true;
      lock.unlock();
      SavedError problem = run(command);
      lock.lock();
      running_ = false;
      if (!problem_) problem_ = std::move(problem);
    }
    ring_.pop();
    if (ring_.popped() >= earliest_awaited_) {
      earliest_awaited_ = UINT64_MAX;
      progressed_.notify_all();
    }
  }

  /// Runs a command, and returns the error if it could not run, for example for lack of a thread or of memory.
  SavedError run(const Command& command) noexcept {
    try {
      if (const auto* const launch = std::get_if<backend::Launch>(&command)) {
        const DefaultFloatEnvironment environment;  // This may be any thread that waits for the stream.
        static_cast<Runnable&>(*launch->program).run(*launch, workers_);
      }
      if (const auto* const copy = std::get_if<Copy>(&command)) run_transfer(*copy);
      if (const auto* const fill = std::get_if<Fill>(&command)) run_transfer(*fill);
      if (const auto* const rows = std::get_if<backend::Rows>(&command)) run_transfer(*rows);
      if (const auto* const await = std::get_if<Await>(&command)) await->fence->wait_ignoring_failure();
      return {};
    } catch (...) {
      return SavedError::current();
    }
  }

  template <class Transfer> void run_transfer(const Transfer& command) {
    if (size_of(command) <= batch_bytes) return run_range(command, 0, size_of(command));
    TransferJob job(command);
    workers_.run(job, true);
  }

  const Workers workers_;
  std::mutex mutex_;
  std::condition_variable work_arrived_;
  std::condition_variable progressed_;
  CommandRing ring_;
  bool running_ = false;  ///< some thread is running the ring's front
  bool dispatcher_asleep_ = false;
  bool stopping_ = false;
  std::uint64_t earliest_awaited_ = UINT64_MAX;
  SavedError problem_;  ///< for the next `finish` to throw
  std::thread dispatcher_;
};

}  // namespace

std::unique_ptr<backend::Stream> make_stream(Workers workers) { return std::make_unique<Stream>(workers); }

}  // namespace weft::runtime::cpu
