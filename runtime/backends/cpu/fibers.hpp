// Runs a group's threads on one core, each on a stack of its own, so that they can wait for each other.
#pragma once

#include "image/cpu_program.hpp"
#include "runtime/backends/cpu/context_switch.hpp"
#include "runtime/backends/cpu/system.hpp"

#include <array>
#include <span>

namespace weft::runtime::cpu {

/// It is itself the group that kernel code sees, which is how `sync` finds it.
class Fibers : public image::CpuGroup {
 public:
  Fibers();

  /// Calls `entry` once for each of the group's first `count` threads, and returns when all have.
  void run(image::CpuEntry entry, const void* arguments, std::uint32_t count, std::size_t private_bytes);

 private:
  enum class State : std::uint8_t { runnable, at_collective, at_barrier, returned };

  struct Fiber {
    Context context;
    std::array<std::uint32_t, 3> id;
    State state;
    image::CpuSync operation;
    std::uint32_t word;
    std::uint32_t operand;
    std::uint64_t result;
  };

  static void start(void* self);
  static std::uint64_t suspend(image::CpuGroup* group, image::CpuSync operation, std::uint32_t word,
                               std::uint32_t operand);
  static void resolve_collectives(std::span<Fiber> lanes);

  void create(std::span<Fiber> fibers, std::size_t private_bytes);
  bool run_subgroup(std::span<Fiber> lanes);

  image::CpuEntry entry_ = nullptr;
  const void* arguments_ = nullptr;
  Context scheduler_ = nullptr;
  Fiber* current_ = nullptr;
  Pages stacks_;
  std::array<Fiber, image::cpu_max_group_threads> fibers_;
};

}  // namespace weft::runtime::cpu
