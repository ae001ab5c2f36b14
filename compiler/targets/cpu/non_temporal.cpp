#include "compiler/targets/cpu/non_temporal.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/targets/cpu/accesses.hpp"
#include "compiler/targets/cpu/instruction_set.hpp"
#include "compiler/targets/cpu/step.hpp"
#include "contract/programs/cpu.hpp"

namespace weft::compiler {
namespace {

/// Metadata on a store that may be non-temporal. It holds how many bytes one thread writes in all.
constexpr StringLiteral non_temporal_metadata = "weft.stream";

std::uint64_t bytes_of(const Instruction& access) {
  return access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
}

SmallVector<const Value*> objects_of(const Value* address) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(address, objects, nullptr, 0);
  return objects;
}

MDNode* number_node(LLVMContext& context, std::uint64_t number) {
  return MDNode::get(context, ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), number)));
}

}  // namespace

void mark_non_temporal_stores(Function& step) {
  SmallPtrSet<const Value*, 8> read;
  for (const Instruction& access : instructions(step)) {
    if (access.isVolatile() || (access.isAtomic() && getAtomicSyncScopeID(&access) != SyncScope::SingleThread)) return;
    if (const auto* load = dyn_cast<LoadInst>(&access)) read.insert_range(objects_of(load->getPointerOperand()));
  }
  const DominatorTree dominators(step);
  const LoopInfo loops(dominators);
  SmallVector<StoreInst*> stores = all<StoreInst>(step);
  erase_if(stores, [&](const StoreInst* store) {
    return !store->isSimple() || loops.getLoopFor(store->getParent()) != nullptr ||
           is_local_memory(store->getPointerOperand()) ||
           any_of(objects_of(store->getPointerOperand()), [&](const Value* object) { return read.contains(object); });
  });

  // Stores in different arms do not add up.
  DenseMap<const BasicBlock*, std::uint64_t> written;
  for (const StoreInst* store : stores) written[store->getParent()] += bytes_of(*store);
  std::uint64_t max_bytes = 0;
  for (const DomTreeNode* node : depth_first(dominators.getRootNode())) {
    const std::uint64_t before = node->getIDom() != nullptr ? written.lookup(node->getIDom()->getBlock()) : 0;
    max_bytes = std::max(max_bytes, written[node->getBlock()] += before);
  }
  for (StoreInst* store : stores) store->setMetadata(non_temporal_metadata, number_node(step.getContext(), max_bytes));
}

bool may_be_non_temporal(const Lanes& lanes, const Instruction& access) {
  // AArch64 cores detect streaming writes themselves.
  return access.hasMetadata(non_temporal_metadata) && lanes.instructions.architecture == Triple::x86_64 &&
         bytes_of(access) * lanes.width % cache_line_bytes == 0;
}

Value* wants_non_temporal(Lanes& lanes, const Instruction& store, Value* start) {
  Value* const written = mdconst::extract<ConstantInt>(store.getMetadata(non_temporal_metadata)->getOperand(0));
  Value* const share = load_field(lanes, parameter(*lanes.GetInsertBlock()->getParent(), StepParameter::group),
                                  offsetof(image::CpuGroup, cache_per_thread));
  Value* const past_line = lanes.CreateAnd(lanes.CreatePtrToInt(start, lanes.getInt64Ty()), cache_line_bytes - 1);
  return lanes.CreateAnd(lanes.CreateICmpULE(share, written), lanes.CreateIsNull(past_line));
}

void store_non_temporal(Lanes& lanes, Value* vector, Value* start) {
  lanes.CreateAlignedStore(vector, start, Align(cache_line_bytes))
      ->setMetadata(LLVMContext::MD_nontemporal, number_node(lanes.getContext(), 1));
}

}  // namespace weft::compiler
