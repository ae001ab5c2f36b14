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
};

/// Expects lowered failures, and no switch.
SmallVector<FailureCheck> failure_checks_of(Function& function);

/// Joins checks that have only harmless arithmetic between them, as an operator with an `assert` leaves when it is
/// applied many times. The first one to fail is still the one that is reported.
///
///   before:  if (a < 0) fail(1);  b = a + x;  if (b < 0) fail(2);
///   after:   b = a + x;  if (a < 0 || b < 0) fail(a < 0 ? 1 : 2);
void merge_failure_checks(Function& function);

}  // namespace weft::compiler
