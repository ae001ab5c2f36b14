#include "compiler/passes/failure_checks.hpp"

#include "compiler/passes/markers.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/PostOrderIterator.h>

namespace weft::compiler {
namespace {

using Blocks = df_iterator_default_set<BasicBlock*>;

Blocks blocks_that_reach(Function& function, function_ref<bool(const Instruction&)> is_goal) {
  Blocks reaching;
  for (BasicBlock& block : function)
    if (any_of(block, is_goal)) for_each(inverse_depth_first_ext(&block, reaching), [](BasicBlock*) {});
  return reaching;
}

Value* has_failed(IRBuilderBase& builder, const FailureCheck& check) {
  Value* const condition = check.branch->getCondition();
  return check.failing_side == 0 ? condition : builder.CreateNot(condition);
}

bool can_merge(const FailureCheck& first, const FailureCheck& second) {
  const BasicBlock& between = *second.branch->getParent();
  return first.failed() == second.failed() && all_of(drop_end(between), [](const Instruction& instruction) {
           return isSafeToSpeculativelyExecute(&instruction);
         });
}

/// Afterwards `second` stands for both.
void merge(const FailureCheck& first, FailureCheck& second) {
  BasicBlock *const earlier = first.branch->getParent(), *const later = second.branch->getParent();
  for (Instruction& instruction : *later) instruction.dropUBImplyingAttrsAndMetadata();
  IRBuilder<> builder(second.branch);
  Value* const failed_first = has_failed(builder, first);
  for (PHINode& detail : first.failed()->phis()) {
    Value *const own = detail.getIncomingValueForBlock(later), *const other =
                                                                   detail.removeIncomingValue(earlier, false);
    if (own != other) detail.setIncomingValueForBlock(later, builder.CreateSelect(failed_first, other, own));
  }
  second.branch->setCondition(builder.CreateLogicalOr(failed_first, has_failed(builder, second)));
  if (std::exchange(second.failing_side, 0) != 0) second.branch->swapSuccessors();
  ReplaceInstWithInst(first.branch, BranchInst::Create(later));
}

}  // namespace

SmallVector<FailureCheck> failure_checks_of(Function& function) {
  const Blocks failing =
      blocks_that_reach(function, [](const Instruction& each) { return marker_of(each) == Marker::leave; });
  const Blocks going_on =
      blocks_that_reach(function, [](const Instruction& each) { return isa<ReturnInst>(each) || is_collective(each); });
  SmallVector<FailureCheck> checks;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
    auto* const branch = dyn_cast<BranchInst>(block->getTerminator());
    if (branch == nullptr || branch->isUnconditional()) continue;
    for (const unsigned side : {0, 1})
      if (failing.contains(branch->getSuccessor(side)) && !going_on.contains(branch->getSuccessor(side)) &&
          going_on.contains(branch->getSuccessor(1 - side)))
        checks.push_back({branch, side});
  }
  return checks;
}

void merge_failure_checks(Function& function) {
  DenseMap<const BasicBlock*, FailureCheck> by_block;
  for (FailureCheck check : failure_checks_of(function)) {
    const BasicBlock* const block = check.branch->getParent();
    if (const auto earlier = by_block.find(block->getSinglePredecessor());
        earlier != by_block.end() && can_merge(earlier->second, check))
      merge(earlier->second, check);
    by_block[block] = check;
  }
  for (BasicBlock& block : make_early_inc_range(function)) MergeBlockIntoPredecessor(&block);
}

}  // namespace weft::compiler
