// The *step function*, or step, runs one vector of a group's threads up to their next barrier, like one resumption of a
// coroutine. In this folder, `step` means that function.
#pragma once

#include "compiler/ir/optimiser.hpp"

namespace weft::compiler {

enum class StepParameter : std::uint8_t {
  arguments,
  group,   ///< the `CpuGroup`
  shared,  ///< the group's shared memory
  slots,   ///< the vector's frame, for values that outlive a barrier
  arrays,  ///< the vector's frame again, for its threads' variables
  x,       ///< the first lane's x; or its rank, if `ThreadLayout::by_rank`
  y,
  z,
  state,
  next_state,  ///< points to `state_finished`, which the step may change
};

inline Argument* parameter(Function& step, StepParameter which) { return step.getArg(static_cast<unsigned>(which)); }

/// The fixed states of a step function. Each barrier gets a higher even number, and each yield a higher odd one.
enum StepState : std::uint8_t { state_start = 0, state_finished = 2, state_failed = 4 };

/// The fact that says how a group's threads are packed into vectors.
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

/// Turns the kernel's entry into a step function for one thread, which gets its lane from the single remaining
/// `subgroup_lane` builtin. Collectives and yields stay as builtins.
void make_step(Module& module, const ThreadLayout& layout, Optimiser& optimiser);

/// Whether the value is what a step loads from this offset in its `CpuGroup`.
bool loads_group_field(const Value& value, std::size_t offset);

using Axes = std::array<Value*, 3>;

/// Returns the upper bounds of the step function's x, y and z parameters.
Axes loop_extents(IRBuilderBase& builder, Value* group, const ThreadLayout& layout);

}  // namespace weft::compiler
