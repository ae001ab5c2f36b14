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

/// The blocks that have such an instruction, and those from which a path leads to one.
SmallPtrSet<BasicBlock*, 8> blocks_that_reach(Function& function, function_ref<bool(const Instruction&)> is_goal);

/// Expects lowered failures, and no switch.
SmallVector<FailureCheck> failure_checks_of(Function& function);

}  // namespace weft::compiler
