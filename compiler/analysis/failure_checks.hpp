// The branches at which a thread may fail.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// A branch with one side from which every path ends at a `thread_exit` builtin, with no collective on the way.
struct FailureCheck {
  BranchInst* branch;
  unsigned failing_side;

  BasicBlock* failed() const { return branch->getSuccessor(failing_side); }
  BasicBlock* passed() const { return branch->getSuccessor(1 - failing_side); }
  Value* has_failed(IRBuilderBase& builder) const;
};

/// Returns the blocks that contain an instruction which satisfies `is_goal`, and all blocks from which those are
/// reachable.
SmallPtrSet<BasicBlock*, 8> blocks_that_reach(Function& function, function_ref<bool(const Instruction&)> is_goal);

/// Returns the function's failure checks in reverse post-order. Failures and switches must have been lowered.
SmallVector<FailureCheck> failure_checks_of(Function& function);

}  // namespace weft::compiler
