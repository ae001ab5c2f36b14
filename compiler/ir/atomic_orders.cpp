#include "compiler/ir/atomic_orders.hpp"

#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace weft::compiler {
namespace {

constexpr StringLiteral subgroup_name = "subgroup", group_name = "group", system_name = "system";

void relax(Instruction& access) {
  constexpr AtomicOrdering relaxed = AtomicOrdering::Monotonic;
  if (auto* load = dyn_cast<LoadInst>(&access)) return load->setOrdering(relaxed);
  if (auto* store = dyn_cast<StoreInst>(&access)) return store->setOrdering(relaxed);
  if (auto* update = dyn_cast<AtomicRMWInst>(&access)) return update->setOrdering(relaxed);
  cast<AtomicCmpXchgInst>(access).setSuccessOrdering(relaxed);
  cast<AtomicCmpXchgInst>(access).setFailureOrdering(relaxed);
}

}  // namespace

AtomicOrdering order_of(const Instruction& atomic) {
  if (const auto* fence = dyn_cast<FenceInst>(&atomic)) return fence->getOrdering();
  if (const auto* load = dyn_cast<LoadInst>(&atomic)) return load->getOrdering();
  if (const auto* store = dyn_cast<StoreInst>(&atomic)) return store->getOrdering();
  if (const auto* update = dyn_cast<AtomicRMWInst>(&atomic)) return update->getOrdering();
  return cast<AtomicCmpXchgInst>(atomic).getMergedOrdering();
}

scope scope_of(const Instruction& atomic) {
  const SyncScope::ID id = *getAtomicSyncScopeID(&atomic);
  const std::optional<StringRef> name = atomic.getContext().getSyncScopeName(id);
  if (id == SyncScope::SingleThread || name == subgroup_name) return scope::subgroup;
  return name == group_name ? scope::group : scope::device;
}

void set_scope(Instruction& atomic, scope threads) {
  const StringRef name =
      std::array<StringRef, 4>{subgroup_name, group_name, "", system_name}[static_cast<int>(threads)];
  setAtomicSyncScopeID(&atomic, atomic.getContext().getOrInsertSyncScopeID(name));
}

bool reaches_system(const Instruction& atomic) {
  return atomic.getContext().getSyncScopeName(*getAtomicSyncScopeID(&atomic)) == system_name;
}

void spell_order_as_fences(Instruction& access) {
  const AtomicOrdering order = order_of(access);
  const SyncScope::ID threads = *getAtomicSyncScopeID(&access);
  relax(access);
  IRBuilder<> builder(&access);
  if (isReleaseOrStronger(order))
    builder.CreateFence(order == AtomicOrdering::SequentiallyConsistent ? order : AtomicOrdering::Release, threads);
  builder.SetInsertPoint(access.getNextNode());
  if (isAcquireOrStronger(order)) builder.CreateFence(AtomicOrdering::Acquire, threads);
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
