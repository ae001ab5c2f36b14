#include "compiler/ir/atomic_orders.hpp"
#include "compiler/targets/cuda/instructions.hpp"

namespace weft::compiler {

void lower_cuda_atomics(Function& entry) {
  for (Instruction* instruction : all<Instruction>(entry)) {
    if (!instruction->isAtomic()) continue;
    // PTX has no scope that is narrower than a block.
    const StringRef name = reaches_system(*instruction)              ? ""
                           : scope_of(*instruction) == scope::device ? "device"
                                                                     : "block";
    setAtomicSyncScopeID(instruction, entry.getContext().getOrInsertSyncScopeID(name));
    // LLVM 22 emits every read-modify-write as relaxed.
    if (isa<AtomicRMWInst>(instruction)) spell_order_as_fences(*instruction);
  }
}

void spell_all_orders_as_fences(Function& entry) {
  for (Instruction* instruction : all<Instruction>(entry))
    if (instruction->isAtomic() && !isa<FenceInst>(instruction)) spell_order_as_fences(*instruction);
}

}  // namespace weft::compiler
