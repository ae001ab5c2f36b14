#include "compiler/targets/cuda/instructions.hpp"

namespace weft::compiler {
namespace {

/// Makes the instruction relaxed, and gives the order that it had.
AtomicOrdering relax(Instruction& instruction) {
  constexpr AtomicOrdering relaxed = AtomicOrdering::Monotonic;
  const auto swap = [&](auto& access) {
    const AtomicOrdering order = access.getOrdering();
    access.setOrdering(relaxed);
    return order;
  };
  if (auto* load = dyn_cast<LoadInst>(&instruction)) return swap(*load);
  if (auto* store = dyn_cast<StoreInst>(&instruction)) return swap(*store);
  if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) return swap(*update);
  auto& exchange = cast<AtomicCmpXchgInst>(instruction);
  const AtomicOrdering order = exchange.getMergedOrdering();
  exchange.setSuccessOrdering(relaxed);
  exchange.setFailureOrdering(relaxed);
  return order;
}

}  // namespace

void lower_atomics(Function& entry, unsigned version) {
  const SyncScope::ID device = entry.getContext().getOrInsertSyncScopeID("device");
  for (Instruction* instruction : all<Instruction>(entry)) {
    if (!instruction->isAtomic()) continue;
    // A signal fence orders nothing but the compiler, and PTX has none that weak.
    const bool is_signal_fence = getAtomicSyncScopeID(instruction) == SyncScope::SingleThread;
    setAtomicSyncScopeID(instruction, is_signal_fence ? entry.getContext().getOrInsertSyncScopeID("block") : device);
    // LLVM 22 emits every read-modify-write as relaxed, and before sm_70 PTX has no orders at all.
    if (isa<FenceInst>(instruction) || (version >= 700 && !isa<AtomicRMWInst>(instruction))) continue;

    const AtomicOrdering order = relax(*instruction);
    IRBuilder<> builder(instruction);
    if (isReleaseOrStronger(order))
      builder.CreateFence(order == AtomicOrdering::SequentiallyConsistent ? order : AtomicOrdering::Release, device);
    builder.SetInsertPoint(instruction->getNextNode());
    if (isAcquireOrStronger(order)) builder.CreateFence(AtomicOrdering::Acquire, device);
  }
}

}  // namespace weft::compiler
