#include "compiler/passes/leaving.hpp"

#include "compiler/passes/markers.hpp"
#include "compiler/passes/shared_memory.hpp"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace weft::compiler {
namespace {

SmallVector<CallInst*> collectives_of(Function& entry) {
  SmallVector<CallInst*> calls = all<CallInst>(entry);
  erase_if(calls, [](const CallInst* call) { return !is_collective(*call); });
  return calls;
}

/// Removes `last` and all after it in its block, and leaves the builder there.
void cut_at(Instruction& last, IRBuilderBase& builder) {
  BasicBlock* const block = last.getParent();
  changeToUnreachable(&last);
  block->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(block);
}

/// A word of shared memory that is 0 once the builder, at the kernel's start, has added a barrier.
Value* create_flag(IRBuilderBase& builder) {
  Value* const flag = create_shared(*builder.GetInsertBlock()->getModule(), 4, Align(4), false);
  builder.CreateStore(builder.getInt32(0), flag, true);
  return flag;
}

/// Leaves in variables all values that are used outside their block.
BasicBlock& build_meeting_place(Function& entry, Optimiser& optimiser) {
  SmallVector<CallInst*> stops = collectives_of(entry);
  // A thread's next step is a number: 0 to return, then the barriers, then the other collectives.
  const auto is_barrier = [](const CallInst* stop) { return marker_of(*stop) == Marker::barrier; };
  const auto barriers = static_cast<unsigned>(std::partition(stops.begin(), stops.end(), is_barrier) - stops.begin());
  const auto resumptions =
      map_to_vector(stops, [](CallInst* stop) { return stop->getParent()->splitBasicBlock(stop); });
  optimiser.run(entry, "reg2mem");

  LLVMContext& context = entry.getContext();
  IRBuilder<> builder(&entry.front(), entry.front().getFirstNonPHIOrDbgOrAlloca());
  Type* const word = builder.getInt32Ty();
  Value* const rounds = builder.CreateAlloca(word);
  builder.CreateStore(builder.getInt32(0), rounds);
  Value *const failed = create_flag(builder), *const busy = create_flag(builder);
  emit(builder, Marker::barrier);

  BasicBlock *const meet = BasicBlock::Create(context, "", &entry), *const exit =
                                                                        BasicBlock::Create(context, "", &entry);
  PHINode* const next = PHINode::Create(word, stops.size() + 2, "", meet);
  const auto go_to_meet = [&](unsigned step) {
    next->addIncoming(builder.getInt32(step), builder.GetInsertBlock());
    builder.CreateBr(meet);
  };
  for (ReturnInst* last : all<ReturnInst>(entry)) {
    cut_at(*last, builder);
    go_to_meet(0);
  }
  for (CallInst* leave : calls_of(entry, Marker::leave)) {
    cut_at(*leave, builder);
    builder.CreateStore(builder.getInt32(1), failed, true);
    go_to_meet(0);
  }
  for (const auto [index, resumption] : enumerate(resumptions)) {
    cut_at(*resumption->getSinglePredecessor()->getTerminator(), builder);
    go_to_meet(index + 1);
  }
  ReturnInst::Create(context, exit);

  builder.SetInsertPoint(meet);
  Value* const round = builder.CreateAdd(builder.CreateLoad(word, rounds), builder.getInt32(1));
  builder.CreateStore(round, rounds);
  const bool only_barriers = barriers == stops.size();
  Value* const at_collective =
      only_barriers ? builder.getFalse() : builder.CreateICmpUGT(next, builder.getInt32(barriers));
  Instruction* const placeholder = builder.CreateUnreachable();
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(at_collective, placeholder->getIterator(), false));
  builder.CreateStore(round, busy, true);
  cut_at(*placeholder, builder);

  emit(builder, Marker::barrier);
  Value* const has_failed = builder.CreateIsNotNull(builder.CreateLoad(word, failed, true));
  Value* const some_busy =
      only_barriers ? builder.getFalse() : builder.CreateICmpEQ(builder.CreateLoad(word, busy, true), round);
  emit(builder, Marker::barrier);
  BasicBlock *const decide = BasicBlock::Create(context, "", &entry), *const dispatch =
                                                                          BasicBlock::Create(context, "", &entry);
  Value* const all_done = builder.CreateAnd(builder.CreateIsNull(next), builder.CreateNot(some_busy));
  builder.CreateCondBr(builder.CreateOr(has_failed, all_done), exit, decide);
  builder.SetInsertPoint(decide);
  builder.CreateCondBr(builder.CreateAnd(builder.CreateNot(at_collective), some_busy), meet, dispatch);
  next->addIncoming(next, decide);
  builder.SetInsertPoint(dispatch);
  SwitchInst* const choice = builder.CreateSwitch(next, resumptions.front());
  for (const auto [index, resumption] : drop_begin(enumerate(resumptions)))
    choice->addCase(builder.getInt32(index + 1), resumption);
  for (CallInst* barrier : ArrayRef(stops).take_front(barriers)) barrier->eraseFromParent();
  gather_allocas(entry);
  return *meet;
}

/// Whether the variable may be read after a visit to the meeting place, without having been set since.
bool crosses(AllocaInst& variable, BasicBlock& meet) {
  MapVector<BasicBlock*, Instruction*> first_accesses;
  SmallPtrSet<BasicBlock*, 8> setters;
  for (User* user : variable.users()) {
    auto* const access = cast<Instruction>(user);
    if (isa<StoreInst>(access)) setters.insert(access->getParent());
    if (Instruction*& first = first_accesses[access->getParent()]; first == nullptr || access->comesBefore(first))
      first = access;
  }
  SetVector<BasicBlock*> live;
  for (const auto& [block, first] : first_accesses)
    if (isa<LoadInst>(first)) live.insert(block);
  for (std::size_t i = 0; i < live.size() && !live.contains(&meet); ++i)
    for (BasicBlock* earlier : predecessors(live[i]))
      if (!setters.contains(earlier)) live.insert(earlier);
  return live.contains(&meet);
}

/// Pointers are left out, since in one array each would seem to point wherever any does.
void gather_crossing_variables(BasicBlock& meet) {
  Function& entry = *meet.getParent();
  SmallVector<AllocaInst*> crossing = all<AllocaInst>(entry);
  erase_if(crossing, [&](AllocaInst* variable) {
    const Type* const type = variable->getAllocatedType();
    return !(type->isIntegerTy() || type->isFloatingPointTy()) || type->getPrimitiveSizeInBits() > 64 ||
           !isAllocaPromotable(variable) || !crosses(*variable, meet);
  });
  if (crossing.empty()) return;
  IRBuilder<> builder(&entry.front(), entry.front().getFirstNonPHIOrDbgOrAlloca());
  Type* const slot = builder.getInt64Ty();
  Value* const array = builder.CreateAlloca(ArrayType::get(slot, crossing.size()));
  Value* const first = builder.CreateGEP(slot, array, emit(builder, Marker::hidden_zero));
  for (const auto [index, variable] : enumerate(crossing))
    replace(*variable, builder.CreateConstGEP1_64(slot, first, index));
}

void promote_variables(Function& entry, Optimiser& optimiser) {
  optimiser.run(entry, "mem2reg,instsimplify,simplifycfg<no-speculate-blocks>");
}

}  // namespace

void leave_by_returning(Function& entry) {
  const SmallVector<CallInst*> leaves = calls_of(entry, Marker::leave), collectives = collectives_of(entry);
  if (leaves.empty()) return;
  IRBuilder<> builder(&entry.front(), entry.front().getFirstNonPHIOrDbgOrAlloca());
  Value* const failed = collectives.empty() ? nullptr : create_flag(builder);
  if (failed != nullptr) emit(builder, Marker::barrier);

  BasicBlock* const exit = BasicBlock::Create(entry.getContext(), "", &entry);
  builder.SetInsertPoint(exit);
  if (failed != nullptr) {
    builder.CreateStore(builder.getInt32(1), failed, true);
    builder.CreateFence(AtomicOrdering::SequentiallyConsistent);
  }
  builder.CreateRetVoid();

  for (CallInst* leave : leaves) {
    cut_at(*leave, builder);
    builder.CreateBr(exit);
  }
  for (CallInst* collective : collectives) {
    builder.SetInsertPoint(collective->getNextNode());
    SplitBlockAndInsertIfThen(builder.CreateIsNotNull(builder.CreateLoad(builder.getInt32Ty(), failed, true)),
                              builder.GetInsertPoint(), false,
                              MDBuilder(entry.getContext()).createUnlikelyBranchWeights(), nullptr, nullptr, exit);
  }
  gather_allocas(entry);
}

void leave_together(Function& entry, Optimiser& optimiser) {
  if (calls_of(entry, Marker::leave).empty() || collectives_of(entry).empty()) return leave_by_returning(entry);
  build_meeting_place(entry, optimiser);
  promote_variables(entry, optimiser);
}

void meet_through_memory(Function& entry, Optimiser& optimiser) {
  if (collectives_of(entry).empty()) return leave_by_returning(entry);
  // Code that both the start and a barrier lead to would give the loop two entries, and its barriers a condition.
  IRBuilder<> builder(entry.front().getTerminator());
  emit(builder, Marker::barrier);
  gather_crossing_variables(build_meeting_place(entry, optimiser));
  promote_variables(entry, optimiser);
}

}  // namespace weft::compiler
