#include "compiler/passes/atomic_orders.hpp"
#include "compiler/targets/cuda/instructions.hpp"

namespace weft::compiler {
void lower_atomics(Function& entry, unsigned version) {
  const SyncScope::ID device = entry.getContext().getOrInsertSyncScopeID("device");
  for (Instruction* instruction : all<Instruction>(entry)) {
    if (!instruction->isAtomic()) continue;
    // A signal fence orders nothing but the compiler, and PTX has none that weak.
    const bool is_signal_fence = getAtomicSyncScopeID(instruction) == SyncScope::SingleThread;
    setAtomicSyncScopeID(instruction, is_signal_fence ? entry.getContext().getOrInsertSyncScopeID("block") : device);
    // LLVM 22 emits every read-modify-write as relaxed, and before sm_70 PTX has no orders at all.
    if (isa<FenceInst>(instruction) || (version >= 700 && !isa<AtomicRMWInst>(instruction))) continue;

    spell_order_as_fences(*instruction, device);
  }
}

}  // namespace weft::compiler
