// A step is the function that runs one vector of a group's threads, up to their next barrier.
#pragma once

#include "compiler/ir/optimiser.hpp"

namespace weft::compiler {

enum class StepParameter : std::uint8_t {
  arguments,
  group,   ///< the `CpuGroup`
  shared,  ///< its shared memory
  slots,   ///< the vector's frame, for values that outlive a barrier
  arrays,  ///< the same frame, for its threads' variables
  x,       ///< of the first lane; or its rank, where threads go by rank
  y,
  z,
  state,
  next_state,  ///< points to `state_finished`, which the step may change
};

inline Argument* parameter(Function& step, StepParameter which) { return step.getArg(static_cast<unsigned>(which)); }

/// Each barrier has an even number after these, and each yield an odd one.
enum StepState : std::uint8_t { state_start = 0, state_finished = 2, state_failed = 4 };

/// The fact that says how a group's threads are dealt into vectors.
struct ThreadLayout {
  unsigned width = 1;
  /// Consecutive ranks fill a vector, as subgroups need. Otherwise each row of the group starts a new one.
  bool by_rank = false;
  std::array<std::uint32_t, 3> fixed_size = {};  ///< zeros if the launch chooses

  void fields(auto& visit) {
    visit("width", width);
    visit("by_rank", by_rank);
    visit("fixed_size", fixed_size);
  }
};

/// Makes the kernel's entry a step of one thread, which takes its place in the vector from the one
/// subgroup_lane builtin that is left. Builtins at which threads wait also stay.
void make_step(Module& module, const ThreadLayout& layout, Optimiser& optimiser);

/// Whether the value is what a step loads from this offset in its `CpuGroup`.
bool loads_group_field(const Value& value, std::size_t offset);

using Axes = std::array<Value*, 3>;

/// What a step's x, y and z count up to.
Axes loop_extents(IRBuilderBase& builder, Value* group, const ThreadLayout& layout);

}  // namespace weft::compiler
