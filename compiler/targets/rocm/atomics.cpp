#include "compiler/ir/atomic_orders.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/targets/rocm/instructions.hpp"
#include "contract/programs/rocm.hpp"

#include <llvm/IR/MDBuilder.h>

namespace weft::compiler {
namespace {

constexpr StringLiteral coarse_grained_promises[] = {"amdgpu.no.fine.grained.memory", "amdgpu.no.remote.memory"};

/// Whether PCI Express supports the operation, so that it works on any memory.
bool works_anywhere(const AtomicRMWInst& update) {
  return update.getOperation() == AtomicRMWInst::Add || update.getOperation() == AtomicRMWInst::Xchg;
}

}  // namespace

void lower_rocm_atomics(Function& entry) {
  LLVMContext& context = entry.getContext();
  MDNode* const yes = MDNode::get(context, {});
  for (Instruction* instruction : all<Instruction>(entry)) {
    if (!instruction->isAtomic() || getAtomicSyncScopeID(instruction) == SyncScope::SingleThread) continue;
    if (reaches_system(*instruction)) {
      setAtomicSyncScopeID(instruction, SyncScope::System);
      continue;
    }
    constexpr StringLiteral names[] = {"wavefront", "workgroup", "agent"};
    setAtomicSyncScopeID(instruction, context.getOrInsertSyncScopeID(names[static_cast<int>(scope_of(*instruction))]));
    if (!isa<AtomicRMWInst>(instruction)) continue;
    for (const StringRef promise : coarse_grained_promises) instruction->setMetadata(promise, yes);
    // Before CDNA 3 the instruction flushes denormals, as NVIDIA's does.
    if (instruction->getType()->isFloatTy()) instruction->setMetadata("amdgpu.ignore.denormal.mode", yes);
  }
}

void allow_fine_grained_memory(Function& entry) {
  Value* is_possible = nullptr;
  for (AtomicRMWInst* update : all<AtomicRMWInst>(entry)) {
    if (works_anywhere(*update) || update->getPointerAddressSpace() == shared_space) continue;
    if (is_possible == nullptr) {
      IRBuilder<> start(&entry.front(), entry.front().getFirstNonPHIOrDbgOrAlloca());
      is_possible = start.CreateIsNotNull(
          load_field(start, entry.getArg(1), offsetof(image::RocmContext, has_fine_grained_memory)));
    }
    Instruction *anywhere_end = nullptr, *coarse_end = nullptr;
    SplitBlockAndInsertIfThenElse(is_possible, update, &anywhere_end, &coarse_end,
                                  MDBuilder(entry.getContext()).createUnlikelyBranchWeights());
    PHINode* const result = IRBuilder<>(update).CreatePHI(update->getType(), 2);
    update->replaceAllUsesWith(result);
    Instruction* const anywhere = IRBuilder<>(anywhere_end).Insert(update->clone());
    for (const StringRef promise : coarse_grained_promises) anywhere->setMetadata(promise, nullptr);
    update->moveBefore(coarse_end->getIterator());
    for (Instruction* each : {anywhere, cast<Instruction>(update)}) result->addIncoming(each, each->getParent());
    // An update whose result nobody uses is another instruction, and need not be waited for.
    if (result->use_empty()) result->eraseFromParent();
  }
}

}  // namespace weft::compiler
