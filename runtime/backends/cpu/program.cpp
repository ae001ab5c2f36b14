#include "runtime/backends/cpu/program.hpp"

#include "runtime/backends/cpu/loaded_code.hpp"
#include "runtime/backends/cpu/symbol_file.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

namespace weft::runtime::cpu {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::uint64_t small_grid_threads = 4096;
constexpr std::chrono::microseconds short_time(50);
constexpr std::uint64_t max_batch_threads = 1 << 16;

std::uint64_t volume(const std::array<std::uint32_t, 3>& extent) {
  return std::uint64_t{extent[0]} * extent[1] * extent[2];
}

std::uint64_t threads_of(const backend::Launch& launch) { return volume(launch.groups) * volume(launch.group_size); }

std::uint32_t cache_per_thread(const backend::Launch& launch) {
  static const std::uint64_t cache_bytes = os::last_level_cache_bytes();
  if (cache_bytes == 0) return UINT32_MAX;
  const std::uint64_t per_group = divide_up(cache_bytes, volume(launch.groups));
  return std::min<std::uint64_t>(divide_up(per_group, volume(launch.group_size)), UINT32_MAX);
}

std::size_t frames_for(const image::CpuVectors& vectors, const std::array<std::uint32_t, 3>& group_size) {
  return vectors.resumes ? divide_up(group_size[0], vectors.width) * group_size[1] * group_size[2] : 1;
}

}  // namespace

class Program::Grid final : public Job {
 public:
  enum class Timing : std::uint8_t {
    none,
    sums_work,
    stops_when_long,  ///< on one core, once `short_time` has passed
  };

  // Groups that poll run in batches of one. Otherwise a group that polls its predecessor would wait for a whole batch.
  Grid(const Program& program, const backend::Launch& launch, Timing timing, std::uint64_t first_group = 0)
      : Job(volume(launch.groups) - first_group, 1,
            program.vectors_.polls || launch.is_cooperative ? 1 : max_batch_threads / volume(launch.group_size)),
        program_(program),
        launch_(launch),
        timing_(timing),
        first_group_(first_group) {}

  /// Returns the CPU time summed over all cores, or 0 if the grid is not timed.
  Clock::duration work() const { return Clock::duration(work_); }

  /// For `stops_when_long`, returns how many groups ran, and whether they took too long.
  std::uint64_t groups_run() const { return groups_run_; }
  bool is_long() const { return is_long_; }

 private:
  void run(Workspace& workspace, std::uint64_t first, std::uint64_t end) override {
    if (timing_ == Timing::none) return run_groups(workspace, first_group_ + first, first_group_ + end);
    if (timing_ == Timing::stops_when_long) return run_while_short(workspace, end);
    const auto start = Clock::now();
    run_groups(workspace, first, end);
    work_ += (Clock::now() - start).count();
  }

  /// Reads the clock each time that the number of groups run has doubled.
  void run_while_short(Workspace& workspace, std::uint64_t end) {
    while (groups_run_ < end && !is_long_) {
      const std::uint64_t stop = std::min(end, next_check_);
      run_groups(workspace, std::exchange(groups_run_, stop), stop);
      if (stop != next_check_ && stop != volume(launch_.groups)) continue;
      next_check_ *= 2;
      is_long_ = Clock::now() - start_ >= short_time;
    }
  }

  void run_groups(Workspace& workspace, std::uint64_t first, std::uint64_t end) {
    const image::CpuVectors& vectors = program_.vectors_;
    image::CpuGroup group{};
    group.context = launch_.context;
    group.cache_per_thread = cache_per_thread_;
    std::byte* const frames = workspace.frames(frames_for(vectors, launch_.group_size) * vectors.frame_bytes);
    std::uint64_t rest = first;
    for (int axis = 0; axis < 3; ++axis) {
      group.size[axis] = launch_.group_size[axis];
      group.count[axis] = launch_.groups[axis];
      group.id[axis] = static_cast<std::uint32_t>(rest % launch_.groups[axis]);
      rest /= launch_.groups[axis];
    }
    for (std::uint64_t index = first; index < end; ++index) {
      program_.entry_(launch_.arguments, &group, workspace.shared_memory(), frames);
      for (int axis = 0; axis < 3 && ++group.id[axis] == group.count[axis]; ++axis) group.id[axis] = 0;
    }
#ifdef __x86_64__
    __builtin_ia32_sfence();
#endif
  }

  const Program& program_;
  const backend::Launch& launch_;
  const Timing timing_;
  const std::uint64_t first_group_;
  const Clock::time_point start_ = timing_ == Timing::stops_when_long ? Clock::now() : Clock::time_point();
  std::uint64_t groups_run_ = 0, next_check_ = 1;
  bool is_long_ = false;
  const std::uint32_t cache_per_thread_ = cache_per_thread(launch_);
  std::atomic<Clock::rep> work_ = 0;
};

Program::Program(const image::Kernel& kernel, const image::Variant& variant) : Runnable(kernel) {
  const image::CpuProgram program = image::decode_program<image::CpuProgram>(variant.code);
  code_ = load_code(program, kernel.name);
  entry_ = reinterpret_cast<image::CpuEntry>(&code_[program.entry]);
  vectors_ = program.vectors;
  const Address start = address_of(code_.get());
  shown_.emplace(program.debug_file.empty()
                     ? symbol_file(kernel.name, start + program.entry, program.bytes.size() - program.entry)
                     : program.debug_file,
                 program.debug_fixups, start);
}

bool Program::is_short(const backend::Launch& launch) const {
  return launch.indirect_groups == 0 && !launch.is_cooperative &&
         threads_of(launch) <= max_short_threads_.load(std::memory_order_relaxed);
}

void Program::run(const backend::Launch& submitted, Workers workers) {
  const backend::Launch launch = with_known_groups(submitted);
  const std::uint64_t threads = threads_of(launch);
  if (threads == 0) return;
  if (launch.is_cooperative) {
    Grid grid(*this, launch, Grid::Timing::none);
    workers.run_together(grid);
  } else if (is_short(launch)) {
    // The work may depend on the data, so a launch that turns out long leaves its other groups to all the cores.
    Grid grid(*this, launch, Grid::Timing::stops_when_long);
    workers.run(grid, false);
    if (!grid.is_long()) return;
    max_short_threads_.store(threads - 1, std::memory_order_relaxed);
    if (grid.groups_run() == volume(launch.groups)) return;
    Grid rest(*this, launch, Grid::Timing::none, grid.groups_run());
    workers.run(rest, true);
  } else {
    const bool is_small = threads <= small_grid_threads;
    Grid grid(*this, launch, is_small ? Grid::Timing::sums_work : Grid::Timing::none);
    workers.run(grid, true);
    if (is_small && grid.work() < short_time) max_short_threads_.store(threads, std::memory_order_relaxed);
  }
}

}  // namespace weft::runtime::cpu
