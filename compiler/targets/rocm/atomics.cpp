#include "compiler/targets/rocm/instructions.hpp"

#include <llvm/IR/InlineAsm.h>

namespace weft::compiler {
namespace {

bool acquires(const Instruction& instruction) {
  if (const auto* fence = dyn_cast<FenceInst>(&instruction)) return isAcquireOrStronger(fence->getOrdering());
  if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction)) return isAcquireOrStronger(update->getOrdering());
  if (const auto* load = dyn_cast<LoadInst>(&instruction)) return isAcquireOrStronger(load->getOrdering());
  const auto* const exchange = dyn_cast<AtomicCmpXchgInst>(&instruction);
  return exchange != nullptr && isAcquireOrStronger(exchange->getMergedOrdering());
}

/// A load that no store precedes goes through the scalar cache, which an acquire does not invalidate.
/// LLVM counts no fence as such a store, though another group may have written since, so this stands for one.
void keep_later_loads_coherent(Instruction& acquire) {
  IRBuilder<> builder(acquire.getNextNode());
  builder.CreateCall(InlineAsm::get(FunctionType::get(builder.getVoidTy(), false), "", "~{memory}", true))
      ->setDoesNotThrow();
}

}  // namespace

void lower_rocm_atomics(Function& entry) {
  LLVMContext& context = entry.getContext();
  MDNode* const yes = MDNode::get(context, {});
  for (Instruction* instruction : all<Instruction>(entry)) {
    if (!instruction->isAtomic() || getAtomicSyncScopeID(instruction) == SyncScope::SingleThread) continue;
    setAtomicSyncScopeID(instruction, context.getOrInsertSyncScopeID("agent"));
    if (acquires(*instruction)) keep_later_loads_coherent(*instruction);
    if (!isa<AtomicRMWInst>(instruction)) continue;
    instruction->setMetadata("amdgpu.no.fine.grained.memory", yes);
    instruction->setMetadata("amdgpu.no.remote.memory", yes);
    // Before CDNA 3 the instruction flushes denormals, as NVIDIA's does.
    if (instruction->getType()->isFloatTy()) instruction->setMetadata("amdgpu.ignore.denormal.mode", yes);
  }
}

}  // namespace weft::compiler
