#include "compiler/legalise/loop_exits.hpp"

namespace weft::compiler {
namespace {

/// The most exits that are left to LLVM's unify-loop-exits. It gives every exit its own flag and variables, so its cost
/// is quadratic in their number.
constexpr std::size_t max_exits_with_flags = 4;

/// For each block that a loop leaves to, the blocks that it leaves from.
using Exits = MapVector<BasicBlock*, SmallVector<BasicBlock*, 1>>;

/// Builds a binary search on `exit_number` among `destinations`, the first of which has the number `first`. Returns its
/// first block.
BasicBlock* dispatch(Value* exit_number, ArrayRef<BasicBlock*> destinations, unsigned first) {
  if (destinations.size() == 1) return destinations.front();
  const unsigned half = destinations.size() / 2;
  BasicBlock* const low = dispatch(exit_number, destinations.take_front(half), first);
  BasicBlock* const high = dispatch(exit_number, destinations.drop_front(half), first + half);
  IRBuilder<> builder(BasicBlock::Create(exit_number->getContext(), "", low->getParent()));
  builder.CreateCondBr(builder.CreateICmpULT(exit_number, builder.getInt32(first + half)), low, high);
  return builder.GetInsertBlock();
}

/// Routes all exits through one block. A number says which exit was taken, and all exits pass their values through the
/// same few phis.
void number_exits(Function& function, const Exits& exits) {
  IRBuilder<> builder(BasicBlock::Create(function.getContext(), "", &function));
  BasicBlock* const hub = builder.GetInsertBlock();
  PHINode* const exit_number = builder.CreatePHI(builder.getInt32Ty(), 0);
  std::map<std::pair<Type*, unsigned>, PHINode*> slots;
  SmallVector<BasicBlock*> destinations;
  for (const auto& [exit, sources] : exits) {
    BasicBlock* const leaf = BasicBlock::Create(function.getContext(), "", &function);
    BranchInst::Create(exit, leaf);
    SmallDenseMap<Type*, unsigned> used;
    for (PHINode& merge : exit->phis()) {
      PHINode*& slot = slots[{merge.getType(), used[merge.getType()]++}];
      if (slot == nullptr) {
        slot = builder.CreatePHI(merge.getType(), 0);
        for (BasicBlock* earlier : exit_number->blocks()) slot->addIncoming(PoisonValue::get(merge.getType()), earlier);
      }
      for (BasicBlock* source : sources) slot->addIncoming(merge.removeIncomingValue(source, false), source);
      merge.addIncoming(slot, leaf);
    }
    for (PHINode& slot : drop_begin(hub->phis()))
      if (slot.getNumIncomingValues() == exit_number->getNumIncomingValues())
        for (BasicBlock* source : sources) slot.addIncoming(PoisonValue::get(slot.getType()), source);
    for (BasicBlock* source : sources) {
      exit_number->addIncoming(builder.getInt32(destinations.size()), source);
      source->getTerminator()->replaceSuccessorWith(exit, hub);
    }
    destinations.push_back(leaf);
  }
  builder.CreateBr(dispatch(exit_number, destinations, 0));
}

/// The exits of the first loop that has many, or else none. Outer loops go first, since an inner loop's exit may leave
/// them too.
Exits find_many_exits(Function& function) {
  const LoopInfo loops{DominatorTree(function)};
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    SmallVector<Loop::Edge> edges;
    loop->getExitEdges(edges);
    Exits exits;
    for (const auto& [source, exit] : edges) exits[exit].push_back(source);
    if (exits.size() > max_exits_with_flags) return exits;
  }
  return {};
}

}  // namespace

void unify_loop_exits(Function& function, Optimiser& optimiser) {
  optimiser.run(function, "loop-simplify");
  for (Exits exits; !(exits = find_many_exits(function)).empty();) {
    optimiser.run(function, "lcssa");
    number_exits(function, exits);
  }
  optimiser.run(function, "loop-simplify,unify-loop-exits,loop-simplify,lcssa");
}

}  // namespace weft::compiler
