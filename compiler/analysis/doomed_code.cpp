#include "compiler/analysis/doomed_code.hpp"

#include "compiler/frontend/recognise.hpp"
#include "compiler/ir/builtins.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>

namespace weft::compiler {
namespace {

/// Whether the source gave the loop a condition or a `break`, so that it was meant to end otherwise than by failing.
/// Clang gives the branch on a loop's condition the location of the branch back.
bool has_own_exit(const Loop& loop) {
  const BasicBlock* const latch = loop.getLoopLatch();
  SmallVector<Loop::Edge> exits;
  loop.getExitEdges(exits);
  return any_of(exits, [&](const Loop::Edge& exit) {
    if (exit.second->size() == 1 && exit.second->getSingleSuccessor() != nullptr) return true;
    if (latch == nullptr) return false;
    const DebugLoc &out = exit.first->getTerminator()->getDebugLoc(), &back = latch->getTerminator()->getDebugLoc();
    // Before optimisation, which makes phis, only a `do` loop has its exit in the latch.
    if (exit.first == latch)
      return loop.getHeader()->phis().empty() && latch != loop.getHeader() &&
             latch->getTerminator()->hasMetadata(LLVMContext::MD_loop);
    return out && back && out.getLine() == back.getLine() && out.getCol() == back.getCol();
  });
}

/// Returns the headers, among `candidates`, of the loops that may never end.
SmallVector<const BasicBlock*> endless_loops(Function& function, const SmallPtrSetImpl<const BasicBlock*>& candidates) {
  if (none_of(candidates, [](const BasicBlock* block) { return block->hasNPredecessorsOrMore(2); })) return {};
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  const TargetLibraryInfoImpl known_functions(function.getParent()->getTargetTriple());
  TargetLibraryInfo library(known_functions);
  AssumptionCache assumptions(function);
  ScalarEvolution evolution(function, library, assumptions, dominators, loops);
  SmallVector<const BasicBlock*> headers;
  for (const Loop* loop : loops.getLoopsInPreorder())
    if (candidates.contains(loop->getHeader()) && !has_own_exit(*loop) &&
        isa<SCEVCouldNotCompute>(evolution.getSymbolicMaxBackedgeTakenCount(loop)))
      headers.push_back(loop->getHeader());
  return headers;
}

/// Whether a thread can leave the function here. A bare `unreachable` is never reached, so it does not count.
bool leaves(const BasicBlock& block) {
  if (!succ_empty(&block)) return false;
  return !isa<UnreachableInst>(block.getTerminator()) ||
         any_of(block, [](const Instruction& each) { return isa<CallInst>(each) && !isa<IntrinsicInst>(each); });
}

}  // namespace

const DoomedCode::Blocks& DoomedCode::blocks_of(Function& function) {
  // A recursive call finds the empty entry, and so counts as one that may return.
  const auto [entry, is_new] = functions_.try_emplace(&function);
  if (!is_new) return entry->second;
  Blocks found;
  for (CallInst* call : all<CallInst>(function))
    if (!found.failing.contains(call->getParent()) && (ending_of(*call) || always_fails(callee_of(*call))))
      found.failing[call->getParent()] = call;
  if (found.failing.empty()) return entry->second;

  const auto reaching = [&](ArrayRef<const BasicBlock*> goals) {
    SetVector<const BasicBlock*> reached(from_range, goals);
    for (std::size_t next = 0; next < reached.size(); ++next)
      for (const BasicBlock* before : predecessors(reached[next]))
        if (!found.failing.contains(before)) reached.insert(before);
    return reached;
  };
  found.doomed.insert_range(reaching(to_vector(found.failing.keys())));
  SmallVector<const BasicBlock*> escapes;
  for (const BasicBlock& block : function)
    if (!found.doomed.contains(&block) && (leaves(block) || !succ_empty(&block))) escapes.push_back(&block);
  for (const BasicBlock* block : reaching(escapes)) found.doomed.erase(block);
  SmallVector<const BasicBlock*> endless = endless_loops(function, found.doomed);
  erase_if(endless, [&](const BasicBlock* header) { return found.failing.contains(header); });
  for (const BasicBlock* block : reaching(endless)) found.doomed.erase(block);
  return entry->second = std::move(found);
}

bool DoomedCode::is_doomed(BasicBlock& block) { return blocks_of(*block.getParent()).doomed.contains(&block); }

bool DoomedCode::always_fails(Function* function) {
  return function != nullptr && !function->isDeclaration() && is_doomed(function->front());
}

CallInst* DoomedCode::failing_call(BasicBlock& block) { return blocks_of(*block.getParent()).failing.lookup(&block); }

}  // namespace weft::compiler
