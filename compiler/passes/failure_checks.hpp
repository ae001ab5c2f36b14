// The branches at which a thread may fail.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// A branch with one side from which every path ends at a `leave` marker, with no collective on the way.
struct FailureCheck {
  BranchInst* branch;
  unsigned failing_side;

  BasicBlock* failed() const { return branch->getSuccessor(failing_side); }
  BasicBlock* passed() const { return branch->getSuccessor(1 - failing_side); }
  Value* has_failed(IRBuilderBase& builder) const;
};

/// Expects lowered failures, and no switch.
SmallVector<FailureCheck> failure_checks_of(Function& function);

}  // namespace weft::compiler
