#include "compiler/passes/atomic_orders.hpp"
#include "compiler/targets/rocm/instructions.hpp"

#include <llvm/IR/InlineAsm.h>

namespace weft::compiler {
namespace {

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
    constexpr StringLiteral names[] = {"wavefront", "workgroup", "agent"};
    setAtomicSyncScopeID(instruction, context.getOrInsertSyncScopeID(names[static_cast<int>(scope_of(*instruction))]));
    if (!isa<StoreInst>(instruction) && isAcquireOrStronger(order_of(*instruction)))
      keep_later_loads_coherent(*instruction);
    if (!isa<AtomicRMWInst>(instruction)) continue;
    instruction->setMetadata("amdgpu.no.fine.grained.memory", yes);
    instruction->setMetadata("amdgpu.no.remote.memory", yes);
    // Before CDNA 3 the instruction flushes denormals, as NVIDIA's does.
    if (instruction->getType()->isFloatTy()) instruction->setMetadata("amdgpu.ignore.denormal.mode", yes);
  }
}

}  // namespace weft::compiler
