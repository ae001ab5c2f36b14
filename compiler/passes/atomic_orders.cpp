#include "compiler/passes/atomic_orders.hpp"

#include <llvm/Transforms/Utils/LowerAtomic.h>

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

void spell_order_as_fences(Instruction& access, SyncScope::ID scope) {
  const AtomicOrdering order = relax(access);
  IRBuilder<> builder(&access);
  if (isReleaseOrStronger(order))
    builder.CreateFence(order == AtomicOrdering::SequentiallyConsistent ? order : AtomicOrdering::Release, scope);
  builder.SetInsertPoint(access.getNextNode());
  if (isAcquireOrStronger(order)) builder.CreateFence(AtomicOrdering::Acquire, scope);
}

void make_plain(Instruction& access) {
  if (auto* update = dyn_cast<AtomicRMWInst>(&access)) {
    lowerAtomicRMWInst(update);
  } else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&access)) {
    lowerAtomicCmpXchgInst(exchange);
  } else if (auto* load = dyn_cast<LoadInst>(&access)) {
    load->setAtomic(AtomicOrdering::NotAtomic);
  } else {
    cast<StoreInst>(access).setAtomic(AtomicOrdering::NotAtomic);
  }
}

}  // namespace weft::compiler
