#include "compiler/ir/atomic_orders.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/objects.hpp"
#include "compiler/ir/profile.hpp"
#include "compiler/legalise/memory.hpp"
#include "contract/kernel.hpp"

#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace weft::compiler {
namespace {

constexpr AtomicOrdering relaxed = AtomicOrdering::Monotonic;

Value* load_relaxed(IRBuilderBase& builder, Location location, Type* type) {
  LoadInst* const load = builder.CreateLoad(type, create_address(builder, location));
  load->setAtomic(relaxed);
  return load;
}

/// Builds a compare-exchange loop that replaces the word with what `update` makes of it. Returns the old word.
Value* update_word(IRBuilderBase& builder, Location location, Type* type, function_ref<Value*(Value*)> update) {
  Value* const first = load_relaxed(builder, location, type);
  BasicBlock* const before = builder.GetInsertBlock();
  BasicBlock* const after = before->splitBasicBlock(builder.GetInsertPoint());
  BasicBlock* const loop = BasicBlock::Create(builder.getContext(), "", before->getParent(), after);
  before->getTerminator()->setSuccessor(0, loop);

  builder.SetInsertPoint(loop);
  PHINode* const expected = builder.CreatePHI(type, 2);
  Value* const desired = update(expected);
  Value* const seen = builder.CreateExtractValue(
      builder.CreateAtomicCmpXchg(create_address(builder, location), expected, desired, {}, relaxed, relaxed), 0);
  builder.CreateCondBr(builder.CreateICmpEQ(seen, expected), after, loop);
  expected->addIncoming(first, before);
  expected->addIncoming(seen, loop);
  builder.SetInsertPoint(after->begin());
  return seen;
}

bool is_native(const AtomicRMWInst& update, const Profile& profile) {
  using enum AtomicRMWInst::BinOp;
  if (update.getOperation() == FAdd)
    return update.getType()->isFloatTy() ? profile.has_float_atomics
                                         : update.getType()->isDoubleTy() && profile.has_double_atomics;
  return is_contained({Xchg, Add, Sub, And, Or, Xor, Min, Max, UMin, UMax}, update.getOperation());
}

/// Returns the objects that a language could declare as arrays of floating-point numbers, and so add to atomically.
/// Their only atomics are additions of one type, and they have no narrower store, which would take an integer atomic.
SmallPtrSet<const Value*, 4> find_arrays_of_sums(Function& function) {
  DenseMap<const Value*, Type*> summed;
  for (const AtomicRMWInst* update : all<AtomicRMWInst>(function))
    if (update->getOperation() == AtomicRMWInst::FAdd) summed[location_of(*update).object] = update->getType();
  for (Instruction& access : instructions(function)) {
    Type* const type = address_of(access) != nullptr ? summed.lookup(location_of(access).object) : nullptr;
    if (type == nullptr) continue;
    const auto* const update = dyn_cast<AtomicRMWInst>(&access);
    const bool fits =
        access.isAtomic()
            ? update != nullptr && update->getOperation() == AtomicRMWInst::FAdd && update->getType() == type
        : isa<StoreInst>(access) ? accessed_type(access)->getScalarSizeInBits() >= type->getScalarSizeInBits()
                                 : isa<LoadInst>(access);
    if (!fits) summed.erase(location_of(access).object);
  }
  return {from_range, summed.keys()};
}

bool is_wide_shared_atomic(Instruction& access) {
  if (!access.isAtomic() || isa<FenceInst>(access)) return false;
  const Value* const object = location_of(access).object;
  return object != nullptr && is_shared(kind_of(*object)) && accessed_type(access)->isIntegerTy(64);
}

void unlock(IRBuilderBase& builder, Location lock) {
  StoreInst* const store = builder.CreateStore(builder.getInt32(0), create_address(builder, lock));
  store->setAtomic(relaxed);
  set_scope(*store, scope::group);
}

/// Performs the access under a spin lock. The subgroup loops until all its threads have had the lock. If each thread
/// left on its own, a driver could stall it at the exit, still holding the lock, until the others arrived.
void do_under_lock(Instruction& access, Location lock) {
  Function& function = *access.getFunction();
  const Location location = location_of(access);
  BasicBlock *const before = access.getParent(), *const after = before->splitBasicBlock(&access);
  const auto new_block = [&] { return BasicBlock::Create(function.getContext(), "", &function, after); };
  BasicBlock *const loop = new_block(), *const attempt = new_block(), *const locked = new_block(),
                    *const latch = new_block();
  before->getTerminator()->setSuccessor(0, loop);

  IRBuilder<> builder(loop);
  Type* const word = builder.getInt64Ty();
  PHINode *const waited = builder.CreatePHI(builder.getInt1Ty(), 2), *const known = builder.CreatePHI(word, 2);
  builder.CreateCondBr(waited, attempt, latch);

  builder.SetInsertPoint(attempt);
  AtomicRMWInst* const holder =
      builder.CreateAtomicRMW(AtomicRMWInst::Xchg, create_address(builder, lock), builder.getInt32(1), {}, relaxed);
  set_scope(*holder, scope::group);
  builder.CreateCondBr(builder.CreateIsNull(holder), locked, latch);

  builder.SetInsertPoint(locked);
  set_scope(*builder.CreateFence(AtomicOrdering::Acquire), scope::group);
  Value* const old = builder.CreateLoad(word, create_address(builder, location));
  if (!isa<LoadInst>(access)) {
    Value* const changed = value_after(builder, access, old);
    builder.CreateStore(changed, create_address(builder, location));
  }
  set_scope(*builder.CreateFence(AtomicOrdering::Release), scope::group);
  unlock(builder, lock);
  builder.CreateBr(latch);

  builder.SetInsertPoint(latch);
  PHINode *const waits = builder.CreatePHI(builder.getInt1Ty(), 3), *const result = builder.CreatePHI(word, 3);
  for (BasicBlock* from : {loop, attempt, locked}) {
    waits->addIncoming(builder.getInt1(from == attempt), from);
    result->addIncoming(from == locked ? old : known, from);
  }
  builder.CreateCondBr(builder.CreateIsNotNull(emit(builder, Builtin::ballot, {waits})), loop, after);
  waited->addIncoming(builder.getTrue(), before);
  waited->addIncoming(waits, latch);
  known->addIncoming(builder.getInt64(0), before);
  known->addIncoming(result, latch);

  if (isa<AtomicCmpXchgInst>(access) && !access.use_empty()) replace(*access.user_back(), result);
  replace(access, access.use_empty() ? nullptr : result);
}

}  // namespace

Value* value_after(IRBuilderBase& builder, Instruction& access, Value* old) {
  if (isa<StoreInst>(access)) return access.getOperand(0);
  if (auto* update = dyn_cast<AtomicRMWInst>(&access))
    return buildAtomicRMWValue(update->getOperation(), builder, old, update->getValOperand());
  return builder.CreateSelect(builder.CreateICmpEQ(old, access.getOperand(1)), access.getOperand(2), old);
}

bool has_wide_shared_atomics(Function& entry) { return any_of(instructions(entry), is_wide_shared_atomic); }

void lock_wide_shared_atomics(Function& entry, image::Variant& variant) {
  IRBuilder<> builder(&entry.front(), entry.front().getFirstNonPHIOrDbgOrAlloca());
  Type* const word = builder.getInt32Ty();
  auto* const variable =
      new GlobalVariable(*entry.getParent(), word, false, GlobalValue::InternalLinkage, PoisonValue::get(word), "",
                         nullptr, GlobalValue::NotThreadLocal, shared_space);
  const Location lock{variable, builder.getInt32(0)};
  unlock(builder, lock);
  emit(builder, Builtin::barrier);
  for (Instruction* access :
       filter_to_vector(all<Instruction>(entry), [](Instruction* each) { return is_wide_shared_atomic(*each); }))
    do_under_lock(*access, lock);
  constexpr std::uint32_t with_padding = 16;
  variant.shared_bytes += with_padding;
}

void emulate_atomic(Instruction& access, unsigned word_bytes) {
  IRBuilder<> builder(&access);
  Type *const type = accessed_type(access), *const word = builder.getIntNTy(word_bytes * 8);
  const unsigned bits = type->getPrimitiveSizeInBits();
  Location location = location_of(access);
  Value* shift = Constant::getNullValue(word);
  if (bits != word_bytes * 8) {
    Value* const within = builder.CreateAnd(location.offset, word_bytes - 1);
    location.offset = builder.CreateSub(location.offset, within);
    shift = builder.CreateShl(builder.CreateZExtOrTrunc(within, word), 3);
  }
  const auto field = [&](Value* whole) {
    return builder.CreateBitCast(builder.CreateTrunc(builder.CreateLShr(whole, shift), builder.getIntNTy(bits)), type);
  };
  Value* const old =
      isa<LoadInst>(access)
          ? load_relaxed(builder, location, word)
          : update_word(builder, location, word, [&](Value* whole) {
              Value* const changed =
                  builder.CreateBitCast(value_after(builder, access, field(whole)), builder.getIntNTy(bits));
              Value* const others =
                  builder.CreateAnd(whole, builder.CreateNot(builder.CreateShl(
                                               builder.getInt(APInt::getLowBitsSet(word_bytes * 8, bits)), shift)));
              return builder.CreateOr(builder.CreateShl(builder.CreateZExt(changed, word), shift), others);
            });
  if (isa<AtomicCmpXchgInst>(access) && !access.use_empty()) replace(*access.user_back(), field(old));
  replace(access, access.use_empty() ? nullptr : field(old));
}

void legalise_atomics(Function& function, const Profile& profile) {
  SmallVector<Instruction*> atomics = all<Instruction>(function);
  erase_if(atomics,
           [](const Instruction* instruction) { return !instruction->isAtomic() || isa<FenceInst>(instruction); });
  const SmallPtrSet<const Value*, 4> arrays_of_sums = find_arrays_of_sums(function);
  for (Instruction* access : atomics) {
    spell_order_as_fences(*access);
    const unsigned bytes = accessed_type(*access)->getPrimitiveSizeInBits() / 8;
    const Value* const object = location_of(*access).object;
    const auto* const update = dyn_cast<AtomicRMWInst>(access);
    const bool adds_among_integers = update != nullptr && update->isFloatingPointOperation() && object != nullptr &&
                                     is_shared(kind_of(*object)) && !arrays_of_sums.contains(object);
    if (isa_and_present<AllocaInst>(object)) {
      make_plain(*access);
    } else if (bytes < 4 || adds_among_integers || (update != nullptr && !is_native(*update, profile))) {
      emulate_atomic(*access, std::max(bytes, 4U));
    }
  }
}

}  // namespace weft::compiler
