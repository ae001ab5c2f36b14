#include "compiler/convergence/whole_groups.hpp"

#include "compiler/analysis/polling.hpp"
#include "compiler/convergence/block_order.hpp"
#include "compiler/convergence/linearisation.hpp"
#include "compiler/ir/builtins.hpp"

namespace weft::compiler {
namespace {

/// The last block outside all loops that comes before every collective. Expects each to have a block of its own.
BasicBlock& block_before_collectives(Function& entry, const DominatorTree& dominators) {
  BasicBlock* block = nullptr;
  for (Instruction& instruction : instructions(entry))
    if (BasicBlock* own = instruction.getParent(); is_collective(instruction))
      block = block == nullptr ? own : dominators.findNearestCommonDominator(block, own);
  const LoopInfo loops(dominators);
  while (is_collective(block->front()) || loops.getLoopFor(block) != nullptr)
    block = dominators.getNode(block)->getIDom()->getBlock();
  return *block;
}

bool parts_only_before(const BasicBlock& start, const Linearisation& plan, const DominatorTree& dominators) {
  return none_of(plan.steps(), [&](const Step& step) {
    return step.kind == Step::Kind::code && any_of(seq_inclusive(step.first, step.last), [&](unsigned position) {
             return plan.order().chooses_collective(position) && dominators.dominates(&start, &plan.order()[position]);
           });
  });
}

/// Copies the blocks that `first` dominates, and gives its copy.
BasicBlock& copy_from(BasicBlock& first) {
  SmallVector<BasicBlock*> blocks;
  DominatorTree(*first.getParent()).getDescendants(&first, blocks);
  ValueToValueMapTy copies;
  const auto copied = map_to_vector(blocks, [&](BasicBlock* block) {
    return cast<BasicBlock>(copies[block] = CloneBasicBlock(block, copies, "", first.getParent()));
  });
  remapInstructionsInBlocks(copied, copies);
  for (const auto [block, copy] : zip(blocks, copied)) {
    for (BasicBlock* next : successors(block)) {
      if (copies.count(next) != 0) continue;
      for (PHINode& merge : next->phis()) {
        Value* const value = merge.getIncomingValueForBlock(block);
        merge.addIncoming(copies.count(value) != 0 ? &*copies[value] : value, copy);
      }
    }
  }
  return *copied.front();
}

}  // namespace

void copy_for_whole_groups(Function& entry, Optimiser& optimiser) {
  // A kernel with just plain barriers has little to keep track of.
  if (calls_of(entry, Builtin::barrier_is_whole).empty()) return;
  // The new barrier might hold up a thread for which another polls.
  if (any_of(polls_of(entry), may_wait)) return;
  // This scope's order has every collective in it.
  const BlockOrder order(entry, Scope::subgroup, Failures::ignored, optimiser);
  const DominatorTree dominators(entry);
  BasicBlock& start = block_before_collectives(entry, dominators);
  const Linearisation plan(order);
  if (plan.first_divergent_step() != nullptr && parts_only_before(start, plan, dominators)) {
    BasicBlock& rest = *start.splitBasicBlock(start.getTerminator());
    BasicBlock& copy = copy_from(rest);
    IRBuilder<> builder(start.getTerminator());
    Value* const is_whole = emit(builder, Builtin::barrier_is_whole, {ConstantPointerNull::get(builder.getPtrTy())});
    ReplaceInstWithInst(start.getTerminator(), BranchInst::Create(&copy, &rest, is_whole));
  }
  optimiser.run(entry, "simplifycfg<no-speculate-blocks>");
}

}  // namespace weft::compiler
