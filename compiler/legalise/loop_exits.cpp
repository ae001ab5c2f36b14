#include "compiler/legalise/loop_exits.hpp"

namespace weft::compiler {
namespace {

/// LLVM's own pass gives every exit a flag and variables of its own, and so takes the square of their number.
constexpr std::size_t max_exits_with_flags = 4;

/// For each block that a loop leaves to, the blocks that it leaves from.
using Exits = MapVector<BasicBlock*, SmallVector<BasicBlock*, 1>>;

/// Gives the block that branches by halves to one of `ways`, the first of which has the number `first`.
BasicBlock* dispatch(Value* way, ArrayRef<BasicBlock*> ways, unsigned first) {
  if (ways.size() == 1) return ways.front();
  const unsigned half = ways.size() / 2;
  BasicBlock* const low = dispatch(way, ways.take_front(half), first);
  BasicBlock* const high = dispatch(way, ways.drop_front(half), first + half);
  IRBuilder<> builder(BasicBlock::Create(way->getContext(), "", low->getParent()));
  builder.CreateCondBr(builder.CreateICmpULT(way, builder.getInt32(first + half)), low, high);
  return builder.GetInsertBlock();
}

/// One number says which exit was taken, and all exits pass their values through the same few phis.
void number_exits(Function& function, const Exits& exits) {
  IRBuilder<> builder(BasicBlock::Create(function.getContext(), "", &function));
  BasicBlock* const hub = builder.GetInsertBlock();
  PHINode* const way = builder.CreatePHI(builder.getInt32Ty(), 0);
  std::map<std::pair<Type*, unsigned>, PHINode*> slots;
  SmallVector<BasicBlock*> ways;
  for (const auto& [exit, sources] : exits) {
    BasicBlock* const leaf = BasicBlock::Create(function.getContext(), "", &function);
    BranchInst::Create(exit, leaf);
    SmallDenseMap<Type*, unsigned> used;
    for (PHINode& merge : exit->phis()) {
      PHINode*& slot = slots[{merge.getType(), used[merge.getType()]++}];
      if (slot == nullptr) {
        slot = builder.CreatePHI(merge.getType(), 0);
        for (BasicBlock* earlier : way->blocks()) slot->addIncoming(PoisonValue::get(merge.getType()), earlier);
      }
      for (BasicBlock* source : sources) slot->addIncoming(merge.removeIncomingValue(source, false), source);
      merge.addIncoming(slot, leaf);
    }
    for (PHINode& slot : drop_begin(hub->phis()))
      if (slot.getNumIncomingValues() == way->getNumIncomingValues())
        for (BasicBlock* source : sources) slot.addIncoming(PoisonValue::get(slot.getType()), source);
    for (BasicBlock* source : sources) {
      way->addIncoming(builder.getInt32(ways.size()), source);
      source->getTerminator()->replaceSuccessorWith(exit, hub);
    }
    ways.push_back(leaf);
  }
  builder.CreateBr(dispatch(way, ways, 0));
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
