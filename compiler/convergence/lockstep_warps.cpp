#include "compiler/convergence/lockstep_warps.hpp"

#include "compiler/analysis/polling.hpp"
#include "compiler/ir/builtins.hpp"

namespace weft::compiler {
namespace {

bool may_be_shared(const Value* address) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(address, objects, nullptr, 0);
  return any_of(objects,
                [](const Value* object) { return object->getType()->getPointerAddressSpace() == shared_space; });
}

void add_barrier_before(Instruction& place, const DebugLoc& location) {
  IRBuilder<> builder(&place);
  builder.SetCurrentDebugLocation(location);
  Value* const is_native =
      emit(builder, Builtin::on, {builder.getInt32(static_cast<unsigned>(target::cuda)), builder.getInt32(0)});
  builder.SetInsertPoint(SplitBlockAndInsertIfElse(is_native, place.getIterator(), false));
  builder.SetCurrentDebugLocation(location);
  emit(builder, Builtin::fixed_subgroup_size, {builder.getInt32(32)});
  emit(builder, Builtin::masked_barrier, {builder.getInt64(0)});
}

}  // namespace

void keep_warps_in_lockstep(Function& entry) {
  const SmallVector<CallInst*> markers = calls_of(entry, Builtin::lockstep_warps);
  if (markers.empty()) return;
  for (CallInst* marker : markers) marker->eraseFromParent();
  SmallVector<StoreInst*> stores = all<StoreInst>(entry);
  erase_if(stores,
           [](const StoreInst* store) { return !store->isVolatile() || !may_be_shared(store->getPointerOperand()); });
  if (stores.empty()) return;
  // An emulated barrier would wait for a warp that is itself waiting for the store. A loop that stores is no such wait.
  const LoopInfo loops{DominatorTree(entry)};
  const auto waits = [&](const Instruction* poll) {
    const Loop* const loop = loops.getLoopFor(poll->getParent());
    return may_wait(poll) &&
           (loop == nullptr || none_of(stores, [&](StoreInst* store) { return loop->contains(store); }));
  };
  if (any_of(polls_of(entry), waits)) return;
  for (StoreInst* store : stores) {
    add_barrier_before(*store, store->getDebugLoc());
    add_barrier_before(*store->getNextNode(), store->getDebugLoc());
  }
}

}  // namespace weft::compiler
