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

bool diverges_only_before(const BasicBlock& start, const Linearisation& path, const DominatorTree& dominators) {
  return none_of(path.segments(), [&](const PathSegment& segment) {
    return segment.kind == PathSegment::Kind::code &&
           any_of(seq_inclusive(segment.first, segment.last), [&](unsigned position) {
             return path.order().chooses_collective(position) && dominators.dominates(&start, &path.order()[position]);
           });
  });
}

/// Copies the blocks that `first` dominates, and returns the copy of `first`.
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
  // The new barrier might block a thread for which another thread is polling.
  if (any_of(polls_of(entry), may_wait)) return;
  // The order for subgroup scope includes every collective.
  const BlockOrder order(entry, Scope::subgroup, Failures::ignored, optimiser);
  const DominatorTree dominators(entry);
  BasicBlock& start = block_before_collectives(entry, dominators);
  const Linearisation path(order);
  if (path.first_divergent_segment() != nullptr && diverges_only_before(start, path, dominators)) {
    BasicBlock& rest = *start.splitBasicBlock(start.getTerminator());
    BasicBlock& copy = copy_from(rest);
    IRBuilder<> builder(start.getTerminator());
    Value* const is_whole = emit(builder, Builtin::barrier_is_whole, {ConstantPointerNull::get(builder.getPtrTy())});
    ReplaceInstWithInst(start.getTerminator(), BranchInst::Create(&copy, &rest, is_whole));
  }
  optimiser.run(entry, "simplifycfg<no-speculate-blocks>");
}

}  // namespace weft::compiler
