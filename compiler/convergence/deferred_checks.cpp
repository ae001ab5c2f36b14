#include "compiler/convergence/deferred_checks.hpp"

#include "compiler/analysis/failure_checks.hpp"
#include "compiler/ir/builtins.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/PostDominators.h>

namespace weft::compiler {
namespace {

/// With fewer checks than this, branches are cheaper, since they need no ballot.
constexpr std::size_t min_checks = 4;
constexpr std::size_t max_speculated_instructions = 24;

using Blocks = SmallPtrSet<const BasicBlock*, 16>;

bool is_exchange(const Instruction& instruction) {
  return is_contained({Builtin::shuffle, Builtin::ballot}, builtin_of(instruction));
}

bool is_speculatable(const Instruction& instruction) {
  return isSafeToSpeculativelyExecute(&instruction) ||
         (is_contained<unsigned>({Instruction::UDiv, Instruction::URem}, instruction.getOpcode()) &&
          builtin_of(*instruction.getOperand(1)) == Builtin::subgroup_size);
}

bool has_no_effect(const Instruction& instruction) {
  return isa<PHINode, BranchInst>(instruction) || is_exchange(instruction) || is_speculatable(instruction);
}

/// Whether the loop makes the value from just constants and the subgroup's size, so that no check can bear on it.
bool is_independent_of_checks(const Value* value, const Loop& loop, SmallPtrSetImpl<const Value*>& seen) {
  if (isa<Constant>(value) || builtin_of(*value) == Builtin::subgroup_size || !seen.insert(value).second) return true;
  const auto* const instruction = dyn_cast<Instruction>(value);
  const bool is_counter = isa<PHINode>(value) && instruction->getParent() == loop.getHeader();
  return (is_counter || isa<BinaryOperator, CmpInst, CastInst>(value)) &&
         all_of(instruction->operand_values(),
                [&](const Value* operand) { return is_independent_of_checks(operand, loop, seen); });
}

/// Finds the code that failed threads run once the checks' own branches are removed.
class FailedThreadReach {
 public:
  FailedThreadReach(Function& entry, const Blocks& checks)
      : checks_(checks), loops_(DominatorTree(entry)), joins_(entry) {
    for (const Loop* loop : loops_.getLoopsInPreorder())
      if (is_safe_to_run(*loop)) safe_loops_.insert(loop->getHeader());
    for (BasicBlock& block : entry)
      if (checks.contains(&block)) follow(*block.getTerminator(), true);
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows during the loop
    for (std::size_t next = 0; next < reached_.size(); ++next) scan(*reached_[next].first, reached_[next].second != 0);
  }

  SetVector<Instruction*> stops;      ///< a failed thread must exit before each of these
  SetVector<Instruction*> exchanges;  ///< shuffles and ballots before which the subgroup must learn of a failure
  SetVector<Instruction*> passed;     ///< what a failed thread may execute

 private:
  /// Whether a failed thread may run through the loop. A loop without checks is excluded, since a ballot in it would
  /// cost more than stopping before it.
  bool is_safe_to_run(const Loop& loop) const {
    SmallVector<BasicBlock*> exiting;
    loop.getExitingBlocks(exiting);
    SmallPtrSet<const Value*, 8> seen;
    return loop.isInnermost() && exiting.size() == 1 && exiting[0] == loop.getLoopLatch() &&
           any_of(loop.blocks(), [&](const BasicBlock* block) { return checks_.contains(block); }) &&
           all_of(loop.blocks(), [](const BasicBlock* block) { return all_of(*block, has_no_effect); }) &&
           is_independent_of_checks(cast<BranchInst>(exiting[0]->getTerminator())->getCondition(), loop, seen);
  }

  bool may_enter(const BasicBlock* block) const { return !loops_.isLoopHeader(block) || safe_loops_.contains(block); }

  /// Whether a failed thread may pass the branch, which needs all code up to its join to be free of side effects.
  /// Stopping in each arm would take more code.
  bool may_pass(Instruction& terminator) const {
    BasicBlock* const block = terminator.getParent();
    if (!isa<BranchInst>(terminator)) return false;
    const BasicBlock* const join = joins_.getNode(block)->getIDom()->getBlock();
    SetVector<BasicBlock*> region(from_range, successors(block));
    for (std::size_t next = 0; next < region.size(); ++next) {
      if (!may_enter(region[next])) return false;
      if (region[next] == join) continue;
      if (!all_of(*region[next], has_no_effect)) return false;
      region.insert_range(successors(region[next]));
    }
    return true;
  }

  void follow(Instruction& terminator, bool is_unannounced) {
    if (!may_pass(terminator)) {
      stops.insert(&terminator);
      return;
    }
    for (BasicBlock* next : successors(&terminator)) reached_.insert({next, is_unannounced});
  }

  void scan(BasicBlock& block, bool is_unannounced) {
    for (Instruction& instruction : drop_end(block)) {
      if (!has_no_effect(instruction)) {
        stops.insert(&instruction);
        return;
      }
      passed.insert(&instruction);
      if (is_exchange(instruction) && std::exchange(is_unannounced, false)) exchanges.insert(&instruction);
    }
    follow(*block.getTerminator(), is_unannounced);
  }

  const Blocks& checks_;
  LoopInfo loops_;
  PostDominatorTree joins_;
  Blocks safe_loops_;
  SetVector<std::pair<BasicBlock*, unsigned>> reached_;
};

/// Returns the checks that branch to the most common failure block.
SmallVector<FailureCheck> deferrable_checks(Function& entry) {
  SmallVector<FailureCheck> checks = failure_checks_of(entry);
  MapVector<BasicBlock*, unsigned> counts;
  for (const FailureCheck& check : checks)
    if (builtin_of(*check.failed()->getFirstNonPHIIt()) != Builtin::thread_exit) ++counts[check.failed()];
  const auto* const commonest = max_element(counts, less_second());
  erase_if(checks, [&](const FailureCheck& check) { return counts.empty() || check.failed() != commonest->first; });
  return checks;
}

class Deferral {
 public:
  Deferral(Function& entry, BasicBlock& report) : entry_(entry), report_(report), b_(&entry.front().front()) {
    state_ = declare(b_.getInt32(0));
    for (const PHINode& detail : report.phis()) details_.push_back(declare(PoisonValue::get(detail.getType())));

    b_.SetInsertPoint(stop_ = BasicBlock::Create(entry.getContext(), "", &entry));
    for (const auto [detail, variable] : zip(report.phis(), details_)) detail.addIncoming(load(variable), stop_);
    BasicBlock* const exit_block = BasicBlock::Create(entry.getContext(), "", &entry);
    b_.CreateCondBr(b_.CreateICmpEQ(b_.CreateLShr(load(state_), 1), b_.getInt32(1)), exit_block, &report);
    b_.SetInsertPoint(exit_block);
    emit(b_, Builtin::thread_exit);
    b_.CreateUnreachable();
  }

  /// Defers the checks, and returns their frozen conditions.
  SmallVector<WeakVH> run(ArrayRef<FailureCheck> checks) {
    Blocks blocks;
    SmallVector<SmallVector<Value*, 2>> details;
    SmallVector<WeakVH> conditions;
    SmallVector<Instruction*> ends;
    for (const FailureCheck& check : checks) {
      BasicBlock* const block = check.branch->getParent();
      blocks.insert(block);
      details.push_back(
          map_to_vector<2>(report_.phis(), [&](PHINode& detail) { return detail.removeIncomingValue(block, false); }));
      b_.SetInsertPoint(check.branch);
      conditions.emplace_back(b_.Insert(new FreezeInst(check.has_failed(b_))));
      ReplaceInstWithInst(check.branch, ends.emplace_back(BranchInst::Create(check.passed())));
    }
    const FailedThreadReach reach(entry_, blocks);
    for (Instruction* instruction : reach.passed) {
      instruction->dropPoisonGeneratingAnnotations();
      instruction->dropUBImplyingAttrsAndMetadata();
    }
    for (const auto [end, condition, own] : zip(ends, conditions, details)) note(*end, condition, own);
    for (Instruction* exchange : reach.exchanges) tell_subgroup(*exchange);
    for (Instruction* effect : reach.stops) stop_before(*effect);

    // The report may use values that are not computed on every path to it.
    const DominatorTree dominators(entry_);
    for (Instruction* value : all<Instruction>(entry_))
      if (!isa<AllocaInst>(value) &&
          any_of(value->uses(), [&](const Use& use) { return !dominators.dominates(value, use); }))
        DemoteRegToStack(*value);
    gather_allocas(entry_);
    return conditions;
  }

 private:
  AllocaInst* declare(Constant* first) {
    AllocaInst* const variable = b_.CreateAlloca(first->getType());
    b_.CreateStore(first, variable);
    return variable;
  }

  Value* load(AllocaInst* variable) { return b_.CreateLoad(variable->getAllocatedType(), variable); }
  Value* must_stop() { return b_.CreateIsNotNull(load(state_)); }

  void note(Instruction& place, Value* has_failed, ArrayRef<Value*> details) {
    b_.SetInsertPoint(&place);
    for (const auto [detail, variable] : zip(details, details_))
      b_.CreateStore(b_.CreateSelect(must_stop(), load(variable), detail), variable);
    b_.CreateStore(b_.CreateOr(load(state_), b_.CreateZExt(has_failed, b_.getInt32Ty())), state_);
  }

  void tell_subgroup(Instruction& exchange) {
    b_.SetInsertPoint(&exchange);
    Value* const state = load(state_);
    Value* const is_unannounced =
        b_.CreateIsNotNull(emit(b_, Builtin::ballot, {b_.CreateICmpEQ(state, b_.getInt32(1))}));
    b_.CreateStore(b_.CreateSelect(is_unannounced, b_.CreateAdd(b_.CreateAdd(state, state), b_.getInt32(2)), state),
                   state_);
  }

  void stop_before(Instruction& effect) {
    b_.SetInsertPoint(&effect);
    SplitBlockAndInsertIfThen(must_stop(), effect.getIterator(), false, nullptr, nullptr, nullptr, stop_);
    b_.SetInsertPoint(&effect);
    b_.CreateStore(b_.getInt32(0), state_);
    for (AllocaInst* detail : details_) b_.CreateStore(PoisonValue::get(detail->getAllocatedType()), detail);
  }

  Function& entry_;
  BasicBlock &report_, *stop_ = nullptr;
  IRBuilder<> b_;
  /// The thread's failure state. Bit 0 says that a check has failed. The bits above are 0 until a ballot has told the
  /// subgroup of a failure, and then 2 in the threads that had failed by then and 1 in the others.
  AllocaInst* state_ = nullptr;
  SmallVector<AllocaInst*, 2> details_;
};

/// If the block is the one short arm of a branch, all threads compute it, and select its results.
bool speculate(BasicBlock& arm) {
  BasicBlock *const head = arm.getSinglePredecessor(), *const join = arm.getSingleSuccessor();
  auto* const branch = head != nullptr ? dyn_cast<BranchInst>(head->getTerminator()) : nullptr;
  if (branch == nullptr || !is_contained(successors(head), join) || arm.size() > max_speculated_instructions ||
      !all_of(drop_end(arm), is_speculatable))
    return false;
  hoistAllInstructionsInto(head, branch, &arm);
  IRBuilder<> builder(branch);
  for (PHINode& merge : join->phis()) {
    const auto from = [&](unsigned side) {
      return merge.getIncomingValueForBlock(branch->getSuccessor(side) == &arm ? &arm : head);
    };
    merge.setIncomingValueForBlock(head, builder.CreateSelect(branch->getCondition(), from(0), from(1)));
  }
  ReplaceInstWithInst(branch, BranchInst::Create(join));
  DeleteDeadBlock(&arm);
  MergeBlockIntoPredecessor(join);
  return true;
}

}  // namespace

void defer_failure_checks(Function& entry, Optimiser& optimiser) {
  if (calls_of(entry, Builtin::thread_exit).empty()) return;
  optimiser.run(entry, "lower-switch");
  const SmallVector<FailureCheck> checks = deferrable_checks(entry);
  if (checks.size() < min_checks) return;
  const SmallVector<WeakVH> conditions = Deferral(entry, *checks.front().failed()).run(checks);
  optimiser.run(entry, "mem2reg,sccp,simplifycfg<no-speculate-blocks>");
  for (const WeakVH& condition : conditions)
    while (condition != nullptr && speculate(*cast<Instruction>(condition)->getParent())) {
    }
  optimiser.run(entry, "early-cse,instcombine<no-verify-fixpoint>,adce,simplifycfg<no-speculate-blocks>,lower-switch");
}

}  // namespace weft::compiler
