#include "compiler/structure/meeting_place.hpp"

#include "compiler/convergence/failing_threads.hpp"
#include "compiler/passes/markers.hpp"
#include "compiler/passes/shared_memory.hpp"

#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace weft::compiler {
namespace {

/// Removes `last` and all after it in its block, and leaves the builder there.
void cut_at(Instruction& last, IRBuilderBase& builder) {
  BasicBlock* const block = last.getParent();
  changeToUnreachable(&last);
  block->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(block);
}

/// Leaves in variables all values that are used outside their block.
BasicBlock& build_meeting_place(Function& entry, Optimiser& optimiser) {
  // A thread's next step is a number: 0 to return, and then one for each barrier.
  const SmallVector<CallInst*> stops = calls_of(entry, Marker::barrier);
  const auto resumptions =
      map_to_vector(stops, [](CallInst* stop) { return stop->getParent()->splitBasicBlock(stop); });
  optimiser.run(entry, "reg2mem");

  LLVMContext& context = entry.getContext();
  IRBuilder<> builder(&entry.front(), entry.front().getFirstNonPHIOrDbgOrAlloca());
  Type* const word = builder.getInt32Ty();
  Value* const visits = builder.CreateAlloca(word);
  builder.CreateStore(builder.getInt32(0), visits);
  Value* const failed = create_shared(*entry.getParent(), 4, Align(4), false);
  builder.CreateStore(builder.getInt32(0), failed, true);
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
  // Nothing reads the count, but without it PoCL 3 lets all threads follow the first one through a branch.
  builder.CreateStore(builder.CreateAdd(builder.CreateLoad(word, visits), builder.getInt32(1)), visits);
  emit(builder, Marker::barrier);
  Value* const has_failed = builder.CreateIsNotNull(builder.CreateLoad(word, failed, true));
  emit(builder, Marker::barrier);
  BasicBlock* const dispatch = BasicBlock::Create(context, "", &entry);
  builder.CreateCondBr(builder.CreateOr(has_failed, builder.CreateIsNull(next)), exit, dispatch);
  builder.SetInsertPoint(dispatch);
  SwitchInst* const choice = builder.CreateSwitch(next, resumptions.front());
  for (const auto [index, resumption] : drop_begin(enumerate(resumptions)))
    choice->addCase(builder.getInt32(index + 1), resumption);
  for (CallInst* barrier : stops) barrier->eraseFromParent();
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

}  // namespace

void meet_through_memory(Function& entry, Optimiser& optimiser) {
  if (calls_of(entry, Marker::barrier).empty()) return leave_together(entry, optimiser);
  // Code that both the start and a barrier lead to would give the loop two entries, and its barriers a condition.
  IRBuilder<> builder(entry.front().getTerminator());
  emit(builder, Marker::barrier);
  gather_crossing_variables(build_meeting_place(entry, optimiser));
  optimiser.run(entry, "mem2reg,instsimplify,simplifycfg<no-speculate-blocks>");
}

}  // namespace weft::compiler
