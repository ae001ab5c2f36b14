#include "runtime/backends/cpu/program.hpp"

#include "runtime/backends/cpu/loaded_code.hpp"

#include <algorithm>
#include <chrono>

namespace weft::runtime::cpu {
namespace {

constexpr std::uint64_t small_grid_threads = 4096;
constexpr std::chrono::microseconds brief_time(50);
constexpr std::uint64_t most_batch_threads = 1 << 16;

std::uint64_t volume(const std::array<std::uint32_t, 3>& extent) {
  return std::uint64_t{extent[0]} * extent[1] * extent[2];
}

bool is_small(const backend::Launch& launch) {
  return volume(launch.groups) * volume(launch.group_size) <= small_grid_threads;
}

std::size_t frames_for(const image::CpuVectors& vectors, const std::array<std::uint32_t, 3>& group_size) {
  return vectors.resumes ? divide_up(group_size[0], vectors.width) * group_size[1] * group_size[2] : 1;
}

}  // namespace

class Program::Grid final : public Job {
 public:
  // A group that polls the one before it would wait for that one's whole batch.
  Grid(const Program& program, const backend::Launch& launch)
      : Job(volume(launch.groups), 1, program.vectors_.polls ? 1 : most_batch_threads / volume(launch.group_size)),
        program_(program),
        launch_(launch) {}

 private:
  void run(Workspace& workspace, std::uint64_t first, std::uint64_t end) override {
    const image::CpuVectors& vectors = program_.vectors_;
    image::CpuGroup group{};
    group.context = launch_.context;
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
  }

  const Program& program_;
  const backend::Launch& launch_;
};

Program::Program(const image::Kernel& kernel, const image::Variant& variant) : Runnable(kernel) {
  const image::CpuProgram program = image::decode_cpu_program(variant.code);
  code_ = load_code(program, kernel.name);
  entry_ = reinterpret_cast<image::CpuEntry>(&code_[program.entry]);
  vectors_ = program.vectors;
}

bool Program::is_brief(const backend::Launch& launch) const {
  return is_small(launch) && small_grids_are_brief_.load(std::memory_order_relaxed);
}

void Program::run(const backend::Launch& launch, WorkerPool& pool) {
  Grid grid(*this, launch);
  const auto start = std::chrono::steady_clock::now();
  pool.run(grid, !is_brief(launch));
  if (is_small(launch))
    small_grids_are_brief_.store(std::chrono::steady_clock::now() - start < brief_time, std::memory_order_relaxed);
}

}  // namespace weft::runtime::cpu
