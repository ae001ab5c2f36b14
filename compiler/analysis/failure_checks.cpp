#include "compiler/analysis/failure_checks.hpp"

#include "compiler/ir/builtins.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/PostOrderIterator.h>

namespace weft::compiler {

SmallPtrSet<BasicBlock*, 8> blocks_that_reach(Function& function, function_ref<bool(const Instruction&)> is_goal) {
  df_iterator_default_set<BasicBlock*> reaching;
  for (BasicBlock& block : function)
    if (any_of(block, is_goal)) for_each(inverse_depth_first_ext(&block, reaching), [](BasicBlock*) {});
  return reaching;
}

Value* FailureCheck::has_failed(IRBuilderBase& builder) const {
  return failing_side == 0 ? branch->getCondition() : builder.CreateNot(branch->getCondition());
}

SmallVector<FailureCheck> failure_checks_of(Function& function) {
  const auto failing =
      blocks_that_reach(function, [](const Instruction& each) { return builtin_of(each) == Builtin::thread_exit; });
  const auto continuing =
      blocks_that_reach(function, [](const Instruction& each) { return isa<ReturnInst>(each) || is_collective(each); });
  SmallVector<FailureCheck> checks;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
    auto* const branch = dyn_cast<BranchInst>(block->getTerminator());
    if (branch == nullptr || branch->isUnconditional()) continue;
    for (const unsigned side : {0, 1})
      if (failing.contains(branch->getSuccessor(side)) && !continuing.contains(branch->getSuccessor(side)) &&
          continuing.contains(branch->getSuccessor(1 - side)))
        checks.push_back({branch, side});
  }
  return checks;
}

}  // namespace weft::compiler
