#include "compiler/convergence/block_order.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/optimise/branches.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/DomTreeUpdater.h>

namespace weft::compiler {
namespace {

using Reached = df_iterator_default_set<BasicBlock*>;

void add_ancestors(BasicBlock* block, Reached& reached) {
  for_each(inverse_depth_first_ext(block, reached), [](BasicBlock*) {});
}

/// Replaces each of `exits` with a jump to one new block, and returns that block, which has no terminator yet.
template <class T> BasicBlock* redirect_exits(Function& function, const SmallVector<T*>& exits) {
  BasicBlock* const common = BasicBlock::Create(function.getContext(), "", &function);
  for (Instruction* last : exits) {
    BasicBlock* const block = last->getParent();
    changeToUnreachable(last);
    ReplaceInstWithInst(block->getTerminator(), BranchInst::Create(common));
  }
  return common;
}

/// Splits the collective into a block of its own. The `matrix_word` builtins that read a matrix operation's results
/// stay in that block.
void isolate(CallInst& collective) {
  Instruction* last = &collective;
  if (is_contained({Builtin::multiply_matrices, Builtin::load_matrix}, builtin_of(collective)))
    for (Instruction* next = collective.getNextNode(); next != nullptr && !is_collective(*next);
         next = next->getNextNode())
      if (builtin_of(*next) == Builtin::matrix_word) last = next;
  BasicBlock* const after = collective.getParent()->splitBasicBlock(last->getNextNode());
  after->splitBasicBlock(after->begin());
  collective.getParent()->splitBasicBlock(&collective);
}

void isolate_terminator(BasicBlock& block) { block.splitBasicBlock(block.getTerminator()); }

/// Gives each branch a join of its own, where the optimiser has made several share one. A uniformity analysis takes a
/// whole join to be divergent if one of its branches is.
void separate_joins(Function& function) {
  DominatorTree dominators(function);
  DomTreeUpdater updater(dominators, DomTreeUpdater::UpdateStrategy::Eager);
  for (SmallVector<BasicBlock*> joins(make_pointer_range(function)); !joins.empty();) {
    BasicBlock* const join = joins.pop_back_val();
    if (!isa<PHINode>(join->front()) || !join->hasNPredecessorsOrMore(3)) continue;
    const DomTreeNode* const top = dominators.getNode(join)->getIDom();
    MapVector<const DomTreeNode*, SmallSetVector<BasicBlock*, 4>> by_arm;
    for (BasicBlock* from : predecessors(join)) {
      const DomTreeNode* arm = dominators.getNode(from);
      while (arm != top && arm->getIDom() != top) arm = arm->getIDom();
      by_arm[arm].insert(from);
    }
    for (const auto& [arm, sources] : by_arm)
      if (sources.size() > 1) joins.push_back(SplitBlockPredecessors(join, sources.getArrayRef(), "", &updater));
  }
}

/// Lower ranks are placed first.
enum class Rank : std::uint8_t { exiting, plain, waits, latch, shared_failure, returns };

}  // namespace

BlockOrder::BlockOrder(Function& function, Scope scope, Failures failures, Optimiser& optimiser)
    : function_(function), scope_(scope), failures_(failures) {
  normalise(optimiser);
  Reached reached;
  for (BasicBlock& block : function)
    if (synchronises(block.front(), scope)) add_ancestors(&block, reached);
  synchronising_.insert_range(reached);
  for (BasicBlock& block : function) {
    if (isa<ReturnInst>(block.getTerminator())) add_ancestors(&block, reached);
    // The empty block after a collective separates the threads that executed it from those that did not.
    if (synchronises(block.front(), scope)) add_ancestors(block.getSingleSuccessor(), reached);
  }
  continuing_.insert_range(reached);
  if (failure_exit_ != nullptr) add_ancestors(failure_exit_, reached);
  add_ancestors(&function.front(), reached);

  sort(LoopInfo(DominatorTree(function)), Blocks(from_range, reached));
  find_next_collectives();
}

bool BlockOrder::has_collective(const Loop& loop) const {
  return any_of(loop.blocks(), [&](const BasicBlock* block) { return synchronises(block->front(), scope_); });
}

void BlockOrder::normalise(Optimiser& optimiser) {
  ReturnInst::Create(function_.getContext(), redirect_exits(function_, all<ReturnInst>(function_)));
  if (const SmallVector<CallInst*> thread_exits = calls_of(function_, Builtin::thread_exit);
      failures_ == Failures::handled && !thread_exits.empty()) {
    IRBuilder<> builder(redirect_exits(function_, thread_exits));
    emit(builder, Builtin::thread_exit);
    builder.CreateUnreachable();
  }
  removeUnreachableBlocks(function_);
  make_reducible(function_, optimiser);
  optimiser.run(function_, "lower-switch");
  separate_joins(function_);
  optimiser.run(function_, "loop-simplify,lcssa");

  for (CallInst* call : all<CallInst>(function_)) {
    if (synchronises(*call, scope_)) isolate(*call);
    if (failures_ == Failures::handled && builtin_of(*call) == Builtin::thread_exit) failure_exit_ = call->getParent();
  }
  SmallVector<std::pair<BasicBlock*, BasicBlock*>> loop_edges;
  const LoopInfo loops{DominatorTree(function_)};
  for (const Loop* loop : loops.getLoopsInPreorder())
    if (has_collective(*loop))
      for (BasicBlock* from : predecessors(loop->getHeader())) loop_edges.emplace_back(from, loop->getHeader());
  for (const auto& [from, header] : loop_edges) isolate_terminator(*SplitBlockPredecessors(header, {from}, ""));
  for (BranchInst* branch : all<BranchInst>(function_))
    if (branch->isConditional()) isolate_terminator(*branch->getParent());
}

void BlockOrder::sort(const LoopInfo& loops, const Blocks& included) {
  SmallPtrSet<const Loop*, 8> synchronising_loops;
  for (const Loop* loop : loops.getLoopsInPreorder())
    if (has_collective(*loop)) synchronising_loops.insert(loop);
  Reached shared_failures;
  for (BasicBlock& block : function_)
    if (included.contains(&block) && !continuing_.contains(&block) &&
        (&block == failure_exit_ || block.hasNPredecessorsOrMore(2)))
      for_each(depth_first_ext(&block, shared_failures), [](BasicBlock*) {});

  SmallVector<const Loop*> open;
  const auto rank_of = [&](BasicBlock* block) -> std::optional<Rank> {
    const bool is_exiting = !synchronising_.contains(block);
    // Once the kernel is convergent, no thread returns while others stay in a loop.
    const bool may_join_loop = is_exiting && (failures_ == Failures::ignored || !continuing_.contains(block));
    if (!open.empty() && !open.back()->contains(block) && !(may_join_loop && synchronising_loops.contains(open.back())))
      return std::nullopt;
    if (isa<ReturnInst>(block->getTerminator())) return Rank::returns;
    if (shared_failures.contains(block)) return Rank::shared_failure;
    if (is_exiting) return Rank::exiting;
    if (!open.empty() && open.back()->contains(block) && open.back()->isLoopLatch(block)) return Rank::latch;
    const BasicBlock* const next = block->getSingleSuccessor();
    const bool enters_loop =
        next != nullptr && loops.isLoopHeader(next) && synchronising_loops.contains(loops.getLoopFor(next));
    return synchronises(block->front(), scope_) || enters_loop ? Rank::waits : Rank::plain;
  };
  const auto is_back_edge = [&](const BasicBlock* from, const BasicBlock* to) {
    return loops.isLoopHeader(to) && loops.getLoopFor(to)->contains(from);
  };

  DenseMap<const BasicBlock*, unsigned> edges_seen;
  // Among blocks of equal rank the newest goes first, so that the arms of a branch are not interleaved.
  for (SmallVector<BasicBlock*> ready{&function_.front()}; !ready.empty();) {
    const auto best = min_element(reverse(ready), [&](BasicBlock* a, BasicBlock* b) {
      const std::optional<Rank> first = rank_of(a), second = rank_of(b);
      return first && (!second || first < second);
    });
    BasicBlock* const block = *best;
    ready.erase(std::next(best).base());
    positions_[block] = blocks_.size();
    blocks_.push_back(block);
    if (loops.isLoopHeader(block)) open.push_back(loops.getLoopFor(block));
    if (!open.empty() && !synchronising_loops.contains(open.back())) in_plain_loops_.insert(block);
    for (BasicBlock* next : reverse(successors(block))) {
      if (is_back_edge(block, next)) {
        if (synchronising_loops.contains(open.pop_back_val())) latches_[positions_[next]] = positions_[block];
      } else if (included.contains(next) && ++edges_seen[next] == (loops.isLoopHeader(next) ? 1 : pred_size(next))) {
        ready.push_back(next);
      }
    }
  }
}

void BlockOrder::find_next_collectives() {
  next_stops_.resize(blocks_.size());
  for (const unsigned position : reverse(seq<unsigned>(blocks_.size()))) {
    const BasicBlock*& stop = next_stops_[position];
    if (collective_at(position) != nullptr || jumps_to_loop_header(position)) {
      stop = blocks_[position];
      continue;
    }
    for (const unsigned next : successors_of(position))
      if (next > position && next_stops_[next] != nullptr)
        stop = stop == nullptr || stop == next_stops_[next] ? next_stops_[next] : blocks_[position];
  }
}

std::optional<unsigned> BlockOrder::position_of(const BasicBlock* block) const {
  const auto found = positions_.find(block);
  return found == positions_.end() ? std::nullopt : std::optional(found->second);
}

SmallVector<unsigned, 2> BlockOrder::successors_of(unsigned position) const {
  SmallVector<unsigned, 2> found;
  for (const BasicBlock* next : successors(blocks_[position]))
    if (const std::optional<unsigned> place = position_of(next)) found.push_back(*place);
  return found;
}

CallInst* BlockOrder::collective_at(unsigned position) const {
  Instruction& first = blocks_[position]->front();
  return synchronises(first, scope_) ? cast<CallInst>(&first) : nullptr;
}

bool BlockOrder::chooses_collective(unsigned position) const {
  const SmallVector<unsigned, 2> next = successors_of(position);
  return next.size() == 2 && next_stops_[next[0]] != next_stops_[next[1]] &&
         !in_plain_loops_.contains(blocks_[position]);
}

bool BlockOrder::leads_straight_to_collective(unsigned position) const {
  return next_stops_[position] != nullptr && synchronises(next_stops_[position]->front(), scope_);
}

bool BlockOrder::only_writes_after(unsigned position) const {
  const auto only_writes = [](const Instruction& instruction) {
    if (const auto* write = dyn_cast<StoreInst>(&instruction))
      return getUnderlyingObject(write->getPointerOperand())->getType()->getPointerAddressSpace() == shared_space;
    return !instruction.mayReadOrWriteMemory() && !isa<ReturnInst>(instruction);
  };
  SetVector<unsigned> reached(from_range, successors_of(position));
  for (std::size_t next = 0; next < reached.size(); ++next) {
    if (collective_at(reached[next]) != nullptr) continue;
    if (is_loop_header(reached[next]) || !all_of(*blocks_[reached[next]], only_writes)) return false;
    reached.insert_range(successors_of(reached[next]));
  }
  return true;
}

bool BlockOrder::jumps_to_loop_header(unsigned position) const {
  const std::optional<unsigned> next = position_of(blocks_[position]->getSingleSuccessor());
  return next && is_loop_header(*next);
}

std::optional<unsigned> BlockOrder::loop_around(unsigned first, unsigned last) const {
  for (const auto& [header, latch] : reverse(latches_))
    if (header <= first && last <= latch) return header;
  return std::nullopt;
}

}  // namespace weft::compiler
