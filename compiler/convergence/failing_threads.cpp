#include "compiler/convergence/failing_threads.hpp"

#include "compiler/analysis/failure_checks.hpp"
#include "compiler/analysis/polling.hpp"
#include "compiler/convergence/block_order.hpp"
#include "compiler/convergence/linearisation.hpp"
#include "compiler/convergence/predication.hpp"
#include "compiler/convergence/scope.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/shared_memory.hpp"
#include "contract/report.hpp"

#include <llvm/IR/MDBuilder.h>

namespace weft::compiler {
namespace {

using InstructionTest = function_ref<bool(const Instruction&)>;

/// The instructions that pass `is_end` and that a thread may meet first from the start of one of the blocks.
SetVector<Instruction*> first_from(SetVector<BasicBlock*> reached, InstructionTest is_end) {
  SetVector<Instruction*> ends;
  for (std::size_t i = 0; i < reached.size(); ++i) {
    if (const auto end = find_if(*reached[i], is_end); end != reached[i]->end()) {
      ends.insert(&*end);
    } else {
      reached.insert_range(successors(reached[i]));
    }
  }
  return ends;
}

/// Returns the collectives that satisfy `is_kind` and may be the first that a failed thread misses.
SetVector<Instruction*> first_after_failures(Function& entry, InstructionTest is_kind) {
  SetVector<BasicBlock*> may_fail, may_follow;
  for (CallInst* thread_exit_call : calls_of(entry, Builtin::thread_exit))
    may_fail.insert(thread_exit_call->getParent());
  for (std::size_t i = 0; i < may_fail.size(); ++i) {
    may_follow.insert_range(successors(may_fail[i]));
    if (none_of(*may_fail[i], is_kind)) may_fail.insert_range(predecessors(may_fail[i]));
  }
  return first_from(may_follow, is_kind);
}

/// Ends the launch's polling loops, ahead of the failed thread's full report.
void announce_failure(IRBuilderBase& builder) {
  Value* const context = emit(builder, Builtin::context);
  Value* const record = load_field(builder, context, offsetof(image::LaunchContext, failure), builder.getPtrTy());
  Value* const launch = load_field(builder, context, offsetof(image::LaunchContext, launch));
  Value* const field =
      builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), record, offsetof(image::FailureRecord, failed_launch));
  builder.CreateAlignedStore(launch, field, Align(4))->setAtomic(AtomicOrdering::Monotonic);
}

/// A failed lane waits for the rest of its subgroup before it reports, and they may be polling for it.
void announce_before_polls(Function& entry, ArrayRef<Instruction*> polls) {
  const auto is_poll = [&](const Instruction* instruction) { return is_contained(polls, instruction); };
  const auto ends_search = [&](const Instruction& each) { return is_collective(each) || is_poll(&each); };
  for (const FailureCheck& check : failure_checks_of(entry)) {
    if (none_of(first_from({from_range, std::array{check.passed()}}, ends_search), is_poll)) continue;
    IRBuilder<> builder(SplitEdge(check.branch->getParent(), check.failed())->getTerminator());
    announce_failure(builder);
  }
}

/// Replaces each `thread_exit` with a jump to one new block that returns, and returns that block.
BasicBlock& return_on_exit(Function& entry) {
  BasicBlock* const exit = BasicBlock::Create(entry.getContext(), "", &entry);
  ReturnInst::Create(entry.getContext(), exit);
  for (CallInst* thread_exit_call : calls_of(entry, Builtin::thread_exit)) {
    BasicBlock* const block = thread_exit_call->getParent();
    changeToUnreachable(thread_exit_call);
    ReplaceInstWithInst(block->getTerminator(), BranchInst::Create(exit));
  }
  return *exit;
}

}  // namespace

void exit_by_returning(Function& entry) {
  if (calls_of(entry, Builtin::thread_exit).empty()) return;
  // A failure shows at its subgroup's next collective, and at its group's next barrier.
  SetVector<Instruction*> watchers =
      first_after_failures(entry, [](const Instruction& each) { return is_collective(each); });
  watchers.set_union(first_after_failures(entry, [](const Instruction& each) { return is_group_barrier(each); }));
  BasicBlock& exit = return_on_exit(entry);
  if (watchers.empty()) return;

  Value* const failed = create_shared(*entry.getParent(), 4, Align(4), false);
  IRBuilder<> builder(&entry.front(), entry.front().getFirstNonPHIOrDbgOrAlloca());
  builder.CreateStore(builder.getInt32(0), failed, true);
  emit(builder, Builtin::barrier);
  builder.SetInsertPoint(exit.getTerminator());
  builder.CreateStore(builder.getInt32(1), failed, true);
  builder.CreateFence(AtomicOrdering::SequentiallyConsistent);
  for (Instruction* collective : watchers) {
    builder.SetInsertPoint(collective->getNextNode());
    SplitBlockAndInsertIfThen(builder.CreateIsNotNull(builder.CreateLoad(builder.getInt32Ty(), failed, true)),
                              builder.GetInsertPoint(), false,
                              MDBuilder(entry.getContext()).createUnlikelyBranchWeights(), nullptr, nullptr, &exit);
  }
  gather_allocas(entry);
}

void exit_at_collectives(Function& entry, Optimiser& optimiser) {
  if (calls_of(entry, Builtin::thread_exit).empty()) return;
  optimiser.run(entry, "lower-switch");
  SmallVector<Instruction*> polls = polls_of(entry);
  erase_if(polls, [](const Instruction* poll) { return !may_wait(poll); });
  announce_before_polls(entry, polls);

  // Other subgroups may be polling for a thread that has failed, and would then never reach the vote.
  const auto before_vote = [&](IRBuilderBase& builder, Value* has_failed) {
    if (polls.empty()) return;
    BasicBlock* const announce = BasicBlock::Create(builder.getContext(), "", &entry);
    BasicBlock* const rest = BasicBlock::Create(builder.getContext(), "", &entry);
    builder.CreateCondBr(has_failed, announce, rest);
    builder.SetInsertPoint(announce);
    announce_failure(builder);
    builder.CreateBr(rest);
    builder.SetInsertPoint(rest);
  };
  // Subgroups go first, so that their lanes fail together by the time that the group's pass meets them.
  for (const Scope scope : {Scope::subgroup, Scope::group}) {
    if (!has_collectives(entry, scope)) continue;
    const BlockOrder order(entry, scope, Failures::handled, optimiser);
    PredicationHooks hooks;
    if (scope == Scope::group) hooks.before_failure_vote = before_vote;
    predicate(Linearisation(order), optimiser, hooks);
  }
  return_on_exit(entry);
  removeUnreachableBlocks(entry);
}

}  // namespace weft::compiler
