#include "compiler/targets/webgpu/ordering.hpp"

#include "compiler/ir/atomic_orders.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/native_calls.hpp"
#include "compiler/ir/objects.hpp"
#include "compiler/targets/common/workarounds.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace weft::compiler {
namespace {

using Instructions = SetVector<Instruction*>;
enum class Direction : std::uint8_t { before, after };

/// The instructions that may run before or after one of `starts`, with none that `stops` in between.
Instructions around(
    ArrayRef<Instruction*> starts, Direction direction,
    function_ref<bool(Instruction&)> stops = [](Instruction& /*instruction*/) { return false; }) {
  Instructions found;
  const auto add_neighbours = [&](Instruction* from) {
    if (Instruction* next = direction == Direction::after ? from->getNextNode() : from->getPrevNode()) {
      found.insert(next);
    } else if (direction == Direction::after) {
      for (BasicBlock* block : successors(from)) found.insert(&block->front());
    } else {
      for (BasicBlock* block : predecessors(from->getParent())) found.insert(block->getTerminator());
    }
  };
  for_each(starts, add_neighbours);
  for (std::size_t i = 0; i < found.size(); ++i)  // NOLINT(modernize-loop-convert): it grows meanwhile
    if (!stops(*found[i])) add_neighbours(found[i]);
  return found;
}

/// Whether other threads may write what the instruction accesses, or read what it writes. Reports are for the host.
bool communicates(Instruction& access) {
  if (address_of(access) == nullptr || access.hasMetadata(LLVMContext::MD_invariant_load)) return false;
  const Value* const object = location_of(access).object;
  return object == nullptr || is_shared(kind_of(*object)) ||
         (kind_of(*object) == ObjectKind::binding && source_of(*object).holder == ObjectKind::arguments);
}

bool is_barrier(const Instruction& instruction) { return builtin_of(instruction) == Builtin::barrier; }

/// A word that is always 0, and whose only purpose is what it is computed from.
class Dependency {
 public:
  Dependency(Function& entry, Value* first) : entry_(entry) {
    IRBuilder<> builder(&entry.front(), entry.front().begin());
    variable_ = builder.CreateAlloca(builder.getInt32Ty());
    IRBuilder<>(cast<Instruction>(first)->getNextNode()).CreateStore(first, variable_);
  }

  Value* get(IRBuilderBase& builder) const { return builder.CreateLoad(builder.getInt32Ty(), variable_); }
  void set(IRBuilderBase& builder, Value* zero) const { builder.CreateStore(zero, variable_); }

  /// The shift shows that the offset keeps its alignment.
  void precede(Instruction& access) const {
    IRBuilder<> builder(&access);
    const auto [object, offset] = location_of(access);
    Value* const zero = builder.CreateZExt(builder.CreateShl(get(builder), 4), offset->getType());
    address_of(access)->set(create_address(builder, {object, builder.CreateAdd(offset, zero)}));
  }

  void finish() const {
    DominatorTree dominators(entry_);
    PromoteMemToReg(variable_, dominators);
  }

 private:
  Function& entry_;
  AllocaInst* variable_;
};

/// The accesses that must complete before a fence, and those that must wait for one.
struct Fenced {
  Instructions earlier, later, barriers;

  explicit Fenced(Function& entry) {
    SmallVector<Instruction*> releases, acquires;
    for (FenceInst* fence : all<FenceInst>(entry)) {
      if (isReleaseOrStronger(order_of(*fence))) releases.push_back(fence);
      if (isAcquireOrStronger(order_of(*fence))) acquires.push_back(fence);
    }
    const auto add = [&](Instructions& to, ArrayRef<Instruction*> fences, Direction direction, bool only_atomics) {
      for (Instruction* each : around(fences, direction)) {
        if (is_barrier(*each)) barriers.insert(each);
        if (communicates(*each) && (!only_atomics || each->isAtomic() || each->isVolatile())) to.insert(each);
      }
    };
    add(earlier, releases, Direction::before, false);
    add(earlier, acquires, Direction::before, true);
    add(later, releases, Direction::after, true);
    add(later, acquires, Direction::after, false);
  }
};

/// The word that an access found in memory. A store has none, and is replaced.
Value* old_word(Instruction& access) {
  IRBuilder<> builder(access.getNextNode());
  if (isa<AtomicCmpXchgInst>(access))
    return access.use_empty() ? builder.CreateExtractValue(&access, 0) : access.user_back();
  if (!isa<StoreInst>(access)) return &access;
  Value* const word = builder.CreateBitCast(access.getOperand(0), builder.getInt32Ty());
  Value* const old =
      builder.CreateAtomicRMW(AtomicRMWInst::Xchg, access.getOperand(1), word, {}, AtomicOrdering::Monotonic);
  access.eraseFromParent();
  return old;
}

/// The buffers that some instructions read and write. Null stands for any buffer.
struct BufferUse {
  SmallPtrSet<const Value*, 8> accessed, written;

  explicit BufferUse(const Instructions& instructions) {
    for (Instruction* access : instructions) {
      if (!communicates(*access)) continue;
      const Value* const object = location_of(*access).object;
      if (object != nullptr && is_shared(kind_of(*object))) continue;
      accessed.insert(object);
      if (!isa<LoadInst>(access)) written.insert(object);
    }
  }

  bool writes_any_of(const BufferUse& other) const {
    return any_of(written, [&](const Value* object) { return other.accessed.contains(object); });
  }
  bool may_write_alias_of(const BufferUse& other) const { return !written.empty() && !other.accessed.empty(); }
};

}  // namespace

void chain_subgroup_barriers(Function& entry) {
  const auto barriers = to_vector_of<Instruction*>(calls_of(entry, Builtin::subgroup_barrier));
  if (barriers.empty()) return;
  const Instructions later = around(barriers, Direction::after);
  // A shuffle of a value that all lanes share might be folded away.
  auto* const zero = cast<Instruction>(opaque_zero(entry));
  IRBuilder<> builder(zero->getNextNode());
  const Dependency order(entry, builder.CreateAnd(zero, emit(builder, Builtin::subgroup_lane)));
  for (Instruction* access : later)
    if (communicates(*access)) order.precede(*access);
  for (Instruction* barrier : barriers) {
    builder.SetInsertPoint(barrier);
    Value* const own = order.get(builder);
    order.set(builder, builder.CreateAnd(emit(builder, Builtin::shuffle, {own, own, builder.getInt32(0)}), zero));
    barrier->eraseFromParent();
  }
  order.finish();
}

void mark_fenced_accesses(Function& entry) {
  const Fenced fenced(entry);
  for (Instruction* access : concat<Instruction* const>(fenced.earlier, fenced.later)) {
    if (auto* load = dyn_cast<LoadInst>(access)) load->setVolatile(true);
    if (auto* store = dyn_cast<StoreInst>(access)) store->setVolatile(true);
  }
}

void chain_fences(Function& entry) {
  if (all<FenceInst>(entry).empty()) return;
  const Fenced fenced(entry);
  Value* const zero = opaque_zero(entry);
  const Dependency results(entry, zero), order(entry, zero);
  for (Instruction* access : fenced.later) order.precede(*access);
  for (Instruction* access : fenced.earlier) {
    auto* const old = cast<Instruction>(old_word(*access));
    IRBuilder<> builder(old->getNextNode());
    Value* const word = builder.CreateBitCast(old, builder.getInt32Ty());
    results.set(builder, builder.CreateOr(results.get(builder), word));
  }
  const auto completed = [&](IRBuilderBase& builder) { return builder.CreateAnd(results.get(builder), zero); };
  for (FenceInst* fence : all<FenceInst>(entry)) {
    IRBuilder<> builder(fence);
    order.set(builder, completed(builder));
    fence->eraseFromParent();
  }
  // One thread's fence also covers what others did before a barrier, so they must have completed that when they arrive.
  for (Instruction* barrier : fenced.barriers) {
    IRBuilder<> builder(barrier);
    call_native_in_order(builder, "wait_for", builder.getVoidTy(), completed(builder));
  }
  results.finish();
  order.finish();
}

void add_storage_barriers(Function& entry) {
  SmallVector<Instruction*> barriers;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&entry))
    append_range(barriers, make_pointer_range(make_filter_range(*block, is_barrier)));
  SmallPtrSet<const Instruction*, 8> ordering_buffers;
  for (Instruction* barrier : barriers) {
    const BufferUse pending(
        around(barrier, Direction::before, [&](Instruction& each) { return ordering_buffers.contains(&each); }));
    const BufferUse next(around(barrier, Direction::after, is_barrier));
    const bool conflicts = pending.writes_any_of(next) || next.writes_any_of(pending);
    if (conflicts) ordering_buffers.insert(barrier);
    IRBuilder<> builder(barrier);
    if (pending.may_write_alias_of(next) || next.may_write_alias_of(pending))
      call_native_in_order(builder, conflicts ? "storageBarrier" : "barrier_for_aliases", builder.getVoidTy(), {});
  }
}

}  // namespace weft::compiler
