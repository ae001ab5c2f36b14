#include "compiler/targets/opencl/workarounds/unified_barrier.hpp"

#include "compiler/convergence/failing_threads.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/shared_memory.hpp"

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

/// Builds the unified barrier, and returns its block. All values that are used outside their block are left in
/// variables.
BasicBlock& build_unified_barrier(Function& entry, Optimiser& optimiser) {
  // Each thread records where it resumes: 0 to return, or else the number of a barrier.
  const SmallVector<CallInst*> barriers = calls_of(entry, Builtin::barrier);
  const auto resumptions =
      map_to_vector(barriers, [](CallInst* barrier) { return barrier->getParent()->splitBasicBlock(barrier); });
  optimiser.run(entry, "reg2mem");

  LLVMContext& context = entry.getContext();
  IRBuilder<> builder(&entry.front(), entry.front().getFirstNonPHIOrDbgOrAlloca());
  Type* const word = builder.getInt32Ty();
  Value* const visits = builder.CreateAlloca(word);
  builder.CreateStore(builder.getInt32(0), visits);
  Value* const failed = create_shared(*entry.getParent(), 4, Align(4), false);
  builder.CreateStore(builder.getInt32(0), failed, true);
  emit(builder, Builtin::barrier);

  BasicBlock *const unified = BasicBlock::Create(context, "", &entry), *const exit =
                                                                           BasicBlock::Create(context, "", &entry);
  PHINode* const next = PHINode::Create(word, barriers.size() + 2, "", unified);
  const auto go_to_barrier = [&](unsigned resume_point) {
    next->addIncoming(builder.getInt32(resume_point), builder.GetInsertBlock());
    builder.CreateBr(unified);
  };
  for (ReturnInst* last : all<ReturnInst>(entry)) {
    cut_at(*last, builder);
    go_to_barrier(0);
  }
  for (CallInst* failure : calls_of(entry, Builtin::thread_exit)) {
    cut_at(*failure, builder);
    builder.CreateStore(builder.getInt32(1), failed, true);
    go_to_barrier(0);
  }
  for (const auto [index, resumption] : enumerate(resumptions)) {
    cut_at(*resumption->getSinglePredecessor()->getTerminator(), builder);
    go_to_barrier(index + 1);
  }
  ReturnInst::Create(context, exit);

  builder.SetInsertPoint(unified);
  // Nothing reads the count, but without it PoCL 3 lets all threads follow the first one through a branch.
  builder.CreateStore(builder.CreateAdd(builder.CreateLoad(word, visits), builder.getInt32(1)), visits);
  emit(builder, Builtin::barrier);
  Value* const has_failed = builder.CreateIsNotNull(builder.CreateLoad(word, failed, true));
  emit(builder, Builtin::barrier);
  BasicBlock* const dispatch = BasicBlock::Create(context, "", &entry);
  builder.CreateCondBr(builder.CreateOr(has_failed, builder.CreateIsNull(next)), exit, dispatch);
  builder.SetInsertPoint(dispatch);
  SwitchInst* const choice = builder.CreateSwitch(next, resumptions.front());
  for (const auto [index, resumption] : drop_begin(enumerate(resumptions)))
    choice->addCase(builder.getInt32(index + 1), resumption);
  for (CallInst* barrier : barriers) barrier->eraseFromParent();
  gather_allocas(entry);
  return *unified;
}

/// Whether the variable may be read after a visit to the unified barrier, without having been set since.
bool crosses(AllocaInst& variable, BasicBlock& unified) {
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
  for (std::size_t i = 0; i < live.size() && !live.contains(&unified); ++i)
    for (BasicBlock* earlier : predecessors(live[i]))
      if (!setters.contains(earlier)) live.insert(earlier);
  return live.contains(&unified);
}

/// Moves the scalar variables that are live across the unified barrier into one array. Pointers are left out, since
/// each would then seem to point wherever any does.
void gather_crossing_variables(BasicBlock& unified) {
  Function& entry = *unified.getParent();
  SmallVector<AllocaInst*> crossing = all<AllocaInst>(entry);
  erase_if(crossing, [&](AllocaInst* variable) {
    const Type* const type = variable->getAllocatedType();
    return !(type->isIntegerTy() || type->isFloatingPointTy()) || type->getPrimitiveSizeInBits() > 64 ||
           !isAllocaPromotable(variable) || !crosses(*variable, unified);
  });
  if (crossing.empty()) return;
  IRBuilder<> builder(&entry.front(), entry.front().getFirstNonPHIOrDbgOrAlloca());
  Type* const slot = builder.getInt64Ty();
  Value* const array = builder.CreateAlloca(ArrayType::get(slot, crossing.size()));
  Value* const first = builder.CreateGEP(slot, array, emit(builder, Builtin::opaque_zero));
  for (const auto [index, variable] : enumerate(crossing))
    replace(*variable, builder.CreateConstGEP1_64(slot, first, index));
}

}  // namespace

void unify_barriers(Function& entry, Optimiser& optimiser) {
  if (calls_of(entry, Builtin::barrier).empty()) return exit_at_collectives(entry, optimiser);
  // Code that both the start and a barrier lead to would give the loop two entries, and its barriers a condition.
  IRBuilder<> builder(entry.front().getTerminator());
  emit(builder, Builtin::barrier);
  gather_crossing_variables(build_unified_barrier(entry, optimiser));
  optimiser.run(entry, "mem2reg,instsimplify,simplifycfg<no-speculate-blocks>");
}

}  // namespace weft::compiler
