#include "compiler/targets/cpu/atomics.hpp"

#include "compiler/ir/atomic_orders.hpp"
#include "compiler/ir/objects.hpp"
#include "compiler/targets/cpu/accesses.hpp"
#include "compiler/targets/cpu/operations.hpp"

#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace weft::compiler {
namespace {

Intrinsic::ID reduction_for(const AtomicRMWInst& update) {
  switch (update.getOperation()) {
    case AtomicRMWInst::Add:
    case AtomicRMWInst::Sub: return Intrinsic::vector_reduce_add;
    case AtomicRMWInst::And: return Intrinsic::vector_reduce_and;
    case AtomicRMWInst::Or: return Intrinsic::vector_reduce_or;
    case AtomicRMWInst::Xor: return Intrinsic::vector_reduce_xor;
    case AtomicRMWInst::Min: return Intrinsic::vector_reduce_smin;
    case AtomicRMWInst::Max: return Intrinsic::vector_reduce_smax;
    case AtomicRMWInst::UMin: return Intrinsic::vector_reduce_umin;
    case AtomicRMWInst::UMax: return Intrinsic::vector_reduce_umax;
    default: return Intrinsic::not_intrinsic;
  }
}

/// Returns the exclusive prefix sum of the lanes.
Value* exclusive_scan(Lanes& lanes, Value* terms) {
  Value* sums = terms;
  for (unsigned distance = 1; distance < lanes.width; distance *= 2) {
    const auto order = map_to_vector(seq(lanes.width), [&](unsigned lane) {
      return static_cast<int>(lane >= distance ? lane - distance : lanes.width);
    });
    sums = lanes.CreateAdd(sums, lanes.CreateShuffleVector(sums, Constant::getNullValue(sums->getType()), order));
  }
  return lanes.CreateSub(sums, terms);
}

Value* update_once(Lanes& lanes, AtomicRMWInst& update, Intrinsic::ID reduction) {
  Value* const identity = lanes.splat(getReductionIdentity(reduction, update.getType(), {}));
  Value* const terms = lanes.CreateSelect(lanes.mask, lanes.vector(update.getValOperand()), identity);
  Value* const old =
      copy_with(lanes, update, {lanes.base(update.getPointerOperand()), lanes.CreateUnaryIntrinsic(reduction, terms)});
  if (update.use_empty()) return nullptr;
  return buildAtomicRMWValue(update.getOperation(), lanes, lanes.splat(old), exclusive_scan(lanes, terms));
}

}  // namespace

Lanes::Forms translate_atomic(Lanes& lanes, Instruction& access) {
  Value* const address = address_of(access)->get();
  if (lanes.is_uniform(address)) {
    if (isa<LoadInst>(access)) return {copy_with(lanes, access, {lanes.base(address)})};
    if (auto* update = dyn_cast<AtomicRMWInst>(&access)) {
      const Intrinsic::ID reduction = reduction_for(*update);
      if (reduction == Intrinsic::vector_reduce_add || (reduction != Intrinsic::not_intrinsic && access.use_empty()))
        return {.vector = update_once(lanes, *update, reduction)};
    }
  }
  lanes.remark(access, "this atomic operation runs for one thread at a time");
  return {.vector = serialise(lanes, access)};
}

void mark_local_atomics(Function& function) {
  for (Instruction& access : instructions(function))
    if (access.isAtomic() && (scope_of(access) != scope::device ||
                              (address_of(access) != nullptr && is_local_memory(address_of(access)->get()))))
      setAtomicSyncScopeID(&access, SyncScope::SingleThread);
}

void lower_local_atomics(Function& function) {
  for (Instruction* access : all<Instruction>(function)) {
    if (getAtomicSyncScopeID(access) != SyncScope::SingleThread) continue;
    if (auto* update = dyn_cast<AtomicRMWInst>(access)) {
      lowerAtomicRMWInst(update);
    } else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(access)) {
      lowerAtomicCmpXchgInst(exchange);
    } else if (auto* store = dyn_cast<StoreInst>(access)) {
      store->setAtomic(AtomicOrdering::NotAtomic);
    }
  }
}

}  // namespace weft::compiler
