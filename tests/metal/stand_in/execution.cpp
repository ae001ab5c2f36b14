#include "execution.hpp"

#include "fibers.hpp"
#include "reject.hpp"

#include <algorithm>
#include <cfenv>
#include <csignal>
#include <cstring>
#include <mutex>
#include <span>
#include <utility>

namespace stand_in {
namespace {

constexpr std::uint32_t rubbish = 0xa5a5a5a5;

enum class State : std::uint8_t { ready, at_barrier, at_shuffle, at_ballot, finished };

struct Thread {
  Inputs inputs;
  State state = State::ready;
  int line = 0;
  std::uint32_t offered = 0, source_lane = 0;
  std::uint64_t received = 0;
};

class Execution;
thread_local Execution* running = nullptr;

class Execution {
 public:
  explicit Execution(const Dispatch& work)
      : dispatch(work), count_(work.group_size[0] * work.group_size[1] * work.group_size[2]) {
    std::ranges::copy(work.buffers, inputs_.buffers);
    std::ranges::copy(work.group_size, inputs_.threads_per_threadgroup);
    std::size_t bytes = work.kernel->static_group_bytes;
    for (const std::size_t index : work.kernel->group_memories)
      inputs_.group_memories[index] = std::exchange(bytes, bytes + work.group_memory_bytes[index]);
    memory.resize(bytes / 4 + guard_words, rubbish);
    for (std::uint64_t& start : inputs_.group_memories) start += reinterpret_cast<std::uint64_t>(memory.data());
    if (work.kernel->synchronises) threads_.resize(count_);
  }

  void run_group(const Extent& group) {
    std::ranges::copy(group, inputs_.threadgroup_position_in_grid);
    std::ranges::fill(memory, rubbish);
    backwards_ = !backwards_;
    threads_.empty() ? run_in_turn() : run_as_fibers();
    require(std::ranges::count(std::span(memory).last(guard_words), rubbish) == guard_words,
            "a kernel wrote past the end of its threadgroup memory");
  }

  std::uint64_t wait(State where, int line, std::uint32_t offered = 0, std::uint32_t source_lane = 0) {
    Thread& self = *current_;
    self.state = where;
    self.line = line;
    self.offered = offered;
    self.source_lane = source_lane;
    suspend_fiber();
    return self.received;
  }

  std::uint32_t lane() const { return current_->inputs.thread_index_in_simdgroup[0]; }

  const Dispatch& dispatch;
  std::vector<std::uint32_t> memory;
  unsigned exchanges = 0;

 private:
  static constexpr std::ptrdiff_t guard_words = 16;

  void place(Inputs& inputs, std::uint32_t rank) const {
    inputs.thread_index_in_simdgroup[0] = rank & (dispatch.simd_width - 1);
    for (int axis = 0; axis < 3; ++axis) {
      const std::uint32_t size = dispatch.group_size[axis], position = rank < size ? rank : rank % size;
      inputs.thread_position_in_threadgroup[axis] = position;
      inputs.thread_position_in_grid[axis] = inputs.threadgroup_position_in_grid[axis] * size + position;
      rank = rank < size ? 0 : rank / size;
    }
  }

  void run_in_turn() {
    for (std::uint32_t i = 0; i < count_; ++i) {
      place(inputs_, backwards_ ? count_ - 1 - i : i);
      dispatch.kernel->run(&inputs_);
    }
  }

  static void run_current_thread() {
    Thread& self = *running->current_;
    running->dispatch.kernel->run(&self.inputs);
    self.state = State::finished;
    self.line = 0;
  }

  void run_as_fibers() {
    for (std::uint32_t rank = 0; rank < count_; ++rank) place(threads_[rank].inputs = inputs_, rank);
    const std::uint32_t width = dispatch.simd_width, simd_groups = (count_ + width - 1) / width;
    do {
      for (Thread& thread : threads_) thread.state = State::ready;
      for (std::uint32_t i = 0; i < simd_groups; ++i) {
        const std::uint32_t first = (backwards_ ? simd_groups - 1 - i : i) * width;
        run_to_barrier(std::span(threads_).subspan(first, std::min(width, count_ - first)));
      }
      backwards_ = !backwards_;
      require(std::ranges::count(threads_, threads_[0].line, &Thread::line) == count_,
              "not all threads of a threadgroup reach the same barrier");
    } while (threads_[0].state != State::finished);
  }

  void run_to_barrier(std::span<Thread> lanes) {
    do {
      for (Thread& lane : lanes)
        if (lane.state == State::ready) resume_fiber((current_ = &lane) - threads_.data(), run_current_thread);
    } while (exchange(lanes));
  }

  /// Completes the earliest SIMD-group function that lanes wait at, for just those lanes.
  static bool exchange(std::span<Thread> lanes) {
    int line = INT32_MAX;
    for (const Thread& lane : lanes)
      if (lane.state == State::at_shuffle || lane.state == State::at_ballot) line = std::min(line, lane.line);
    const auto is_active = [&](std::size_t lane) { return lane < lanes.size() && lanes[lane].line == line; };
    std::uint64_t votes = 0;
    for (std::size_t i = 0; i < lanes.size(); ++i) votes |= std::uint64_t{is_active(i) && lanes[i].offered != 0} << i;
    for (Thread& lane : lanes) {
      if (lane.line != line) continue;
      lane.received = lane.state == State::at_ballot ? votes
                      : is_active(lane.source_lane)  ? lanes[lane.source_lane].offered
                                                     : rubbish;
      lane.state = State::ready;
    }
    return line != INT32_MAX;
  }

  const std::uint32_t count_;
  Inputs inputs_{};
  std::vector<Thread> threads_;
  Thread* current_ = nullptr;
  bool backwards_ = false;
};

/// What a failed check of alignment raises.
#if defined(__x86_64__)
constexpr int trap_signal = SIGILL;
#else
constexpr int trap_signal = SIGTRAP;
#endif

struct sigaction earlier_fault_handler, earlier_trap_handler;

/// Memory that is not resident is mapped without access.
void on_fault(int signal) {
  if (running != nullptr) reject("a kernel touched memory that is not resident, or outside any buffer");
  sigaction(signal, &earlier_fault_handler, nullptr);
}

void on_trap(int signal) {
  if (running != nullptr) reject("a kernel's access is not aligned for its type");
  sigaction(signal, &earlier_trap_handler, nullptr);
}

void flush_denormals() {
  std::fenv_t environment;
  std::fegetenv(&environment);
#if defined(__x86_64__)
  environment.__mxcsr |= 0x8040;
#else
  environment.__fpcr |= 1U << 24;
#endif
  std::fesetenv(&environment);
}

}  // namespace

void run(const Dispatch& dispatch) {
  static std::once_flag once;
  std::call_once(once, [] {
    struct sigaction handler = {};
    handler.sa_handler = on_fault;
    sigaction(SIGSEGV, &handler, &earlier_fault_handler);
    handler.sa_handler = on_trap;
    sigaction(trap_signal, &handler, &earlier_trap_handler);
  });
  flush_denormals();
  Execution execution(dispatch);
  running = &execution;
  for (std::uint32_t z = 0; z < dispatch.groups[2]; ++z)
    for (std::uint32_t y = 0; y < dispatch.groups[1]; ++y)
      for (std::uint32_t x = 0; x < dispatch.groups[0]; ++x) execution.run_group({x, y, z});
  running = nullptr;
}

#pragma GCC visibility push(default)
extern "C" {

void stand_in_barrier(int line) { running->wait(State::at_barrier, line); }

std::uint32_t stand_in_shuffle(std::uint32_t word, std::uint32_t lane, int line) {
  require(lane < running->dispatch.simd_width, "a shuffle names lane ", lane, " of ", running->dispatch.simd_width);
  return running->wait(State::at_shuffle, line, word, lane);
}

std::uint64_t stand_in_ballot(std::uint32_t flag, int line) { return running->wait(State::at_ballot, line, flag); }
std::uint32_t stand_in_lane() { return running->lane(); }
std::uint32_t stand_in_fails_spuriously() { return ++running->exchanges % 3 == 1 ? 1 : 0; }
std::uint32_t stand_in_function_constant(std::uint32_t index) { return running->dispatch.function_constants.at(index); }
std::uint64_t stand_in_static_group_memory() { return reinterpret_cast<std::uint64_t>(running->memory.data()); }
}
#pragma GCC visibility pop

}  // namespace stand_in
