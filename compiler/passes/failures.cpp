#include "compiler/passes/failures.hpp"

#include "compiler/passes/library.hpp"
#include "compiler/passes/markers.hpp"
#include "compiler/passes/polling.hpp"
#include "compiler/passes/shared_memory.hpp"

#include <llvm/IR/MDBuilder.h>

namespace weft::compiler {
namespace {

constexpr unsigned turns_between_looks = 256;

/// Sends the thread to `exit` if `condition` holds. The builder is then in the block that goes on.
void leave_if(IRBuilderBase& builder, Value* condition, BasicBlock* exit) {
  Instruction* const next = &*builder.GetInsertPoint();
  SplitBlockAndInsertIfThen(condition, next->getIterator(), false,
                            MDBuilder(builder.getContext()).createUnlikelyBranchWeights(), nullptr, nullptr, exit);
  builder.SetInsertPoint(next);
}

/// Gives the block that tells the group and returns.
BasicBlock* add_group_exit(Function& entry) {
  SmallVector<CallInst*> collectives = all<CallInst>(entry);
  erase_if(collectives, [](const CallInst* call) { return !marker_of(*call) || !is_collective(*marker_of(*call)); });

  BasicBlock* const exit = BasicBlock::Create(entry.getContext(), "leave", &entry);
  IRBuilder<> builder(exit);
  builder.SetInsertPoint(builder.CreateRetVoid());
  if (collectives.empty()) return exit;

  Value* const flag = create_shared(*entry.getParent(), 4, Align(4), false);
  builder.CreateStore(builder.getInt32(1), flag, true);
  builder.CreateFence(AtomicOrdering::SequentiallyConsistent);

  builder.SetInsertPoint(entry.front().getFirstNonPHIOrDbgOrAlloca());
  builder.CreateStore(builder.getInt32(0), flag, true);
  emit(builder, Marker::barrier);

  for (CallInst* collective : collectives) {
    builder.SetInsertPoint(collective->getNextNode());
    leave_if(builder, builder.CreateIsNotNull(builder.CreateLoad(builder.getInt32Ty(), flag, true)), exit);
  }
  return exit;
}

/// Allocas elsewhere would count as dynamic once the entry block is split.
void gather_allocas(Function& entry) {
  for (AllocaInst* variable : all<AllocaInst>(entry)) variable->moveBefore(entry.front(), entry.front().begin());
}

}  // namespace

bool lower_failures(Function& entry, Texts& texts, const SourceMap& sources) {
  const SmallVector<CallInst*> failures = calls_of(entry, Marker::fail);
  if (failures.empty()) return false;

  // Polls are found first, since the tests of the flag look like polls too.
  SmallVector<Instruction*> looks;
  add_to_polling_loops(entry, turns_between_looks, [&](IRBuilderBase& builder) {
    looks.push_back(cast<Instruction>(call_reporting(builder, "launch_failed", builder.getInt32Ty(), {})));
  });
  BasicBlock* const exit = add_group_exit(entry);
  for (Instruction* look : looks) {
    IRBuilder<> builder(look->getNextNode());
    leave_if(builder, builder.CreateIsNotNull(look), exit);
  }

  BasicBlock* const report = BasicBlock::Create(entry.getContext(), "report", &entry);
  IRBuilder<> builder(report);
  PHINode* const index = builder.CreatePHI(builder.getInt32Ty(), failures.size());
  PHINode* const detail = builder.CreatePHI(builder.getPtrTy(), failures.size());
  call_reporting(builder, "failure", builder.getVoidTy(), {index, detail});
  builder.CreateBr(exit);

  for (CallInst* failure : failures) {
    std::string text = constant_string(failure->getArgOperand(0))->str();
    if (const DILocation* place = sources.user_location(failure->getDebugLoc()))
      text += " at " + SourceMap::position(*place);
    Value* unknown = failure->getArgOperand(1);
    if (const std::optional<StringRef> known = constant_string(unknown)) {
      text += ": " + known->str();
      unknown = ConstantPointerNull::get(builder.getPtrTy());
    }
    BasicBlock* const block = failure->getParent();
    changeToUnreachable(failure);
    ReplaceInstWithInst(block->getTerminator(), BranchInst::Create(report));
    index->addIncoming(builder.getInt32(texts.index_of(text)), block);
    detail->addIncoming(unknown, block);
  }
  gather_allocas(entry);
  return true;
}

}  // namespace weft::compiler
