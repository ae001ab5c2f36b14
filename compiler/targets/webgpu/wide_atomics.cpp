#include "compiler/targets/webgpu/wide_atomics.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/objects.hpp"
#include "compiler/legalise/memory.hpp"
#include "compiler/targets/common/workarounds.hpp"

namespace weft::compiler {
namespace {

constexpr AtomicOrdering relaxed = AtomicOrdering::Monotonic;
constexpr unsigned lock_bits = 10;

bool is_wide_atomic(Instruction* access) {
  return access->isAtomic() && address_of(*access) != nullptr && accessed_type(*access)->isIntegerTy(64);
}

bool only_adds(const Instruction* access) {
  const auto* const update = dyn_cast<AtomicRMWInst>(access);
  return update != nullptr && update->use_empty() &&
         is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub}, update->getOperation());
}

class WideAtomic {
 public:
  explicit WideAtomic(Instruction& access) : access_(access), b_(&access), place_(location_of(access)) {}

  void add_by_halves() {
    Value* amount = access_.getOperand(1);
    if (cast<AtomicRMWInst>(access_).getOperation() == AtomicRMWInst::Sub) amount = b_.CreateNeg(amount);
    Value* const low = half(amount, 0);
    Value* const sum = b_.CreateAdd(update(AtomicRMWInst::Add, place_, b_.getInt32(0), low), low);
    Value* const high = b_.CreateAdd(half(amount, 1), b_.CreateZExt(b_.CreateICmpULT(sum, low), b_.getInt32Ty()));
    b_.SetInsertPoint(SplitBlockAndInsertIfThen(b_.CreateIsNotNull(high), access_.getIterator(), false));
    update(AtomicRMWInst::Add, place_, b_.getInt32(4), high);
    access_.eraseFromParent();
  }

  /// WGSL has no fences, so each step's address depends on the results of the step before.
  void do_under_lock(std::uint32_t first_lock) {
    Value* const zero = opaque_zero(*access_.getFunction());
    const auto after = [&](Value* first, Value* second) { return b_.CreateAnd(b_.CreateOr(first, second), zero); };
    const Location lock = lock_of(first_lock);
    BasicBlock* const loop = access_.getParent()->splitBasicBlock(&access_);

    b_.SetInsertPoint(&access_);
    Value* const version = b_.CreateAnd(load(lock, b_.getInt32(0)), ~1U);
    Value* const first = after(version, version);
    Value *const low = load(place_, first), *const high = load(place_, b_.CreateAdd(first, b_.getInt32(4)));
    Value* const upper = b_.CreateShl(b_.CreateZExt(high, b_.getInt64Ty()), 32);
    Value* const old = b_.CreateOr(upper, b_.CreateZExt(low, b_.getInt64Ty()));
    Value* const wanted = isa<LoadInst>(access_) ? old : value_after(b_, access_, old);
    Value* const changes = b_.CreateICmpNE(wanted, old);
    Value* const claim = b_.CreateAdd(version, b_.CreateZExt(changes, b_.getInt32Ty()));
    Value* const seen = b_.CreateExtractValue(
        b_.CreateAtomicCmpXchg(address(lock, after(low, high)), version, claim, {}, relaxed, relaxed), 0);

    b_.SetInsertPoint(
        SplitBlockAndInsertIfThen(b_.CreateAnd(changes, b_.CreateICmpEQ(seen, version)), access_.getIterator(), false));
    Value* const old_low = update(AtomicRMWInst::Xchg, place_, b_.getInt32(0), half(wanted, 0));
    Value* const old_high = update(AtomicRMWInst::Xchg, place_, b_.getInt32(4), half(wanted, 1));
    update(AtomicRMWInst::Add, lock, after(old_low, old_high), b_.getInt32(1));

    // If a driver could tell that the writer leaves, it might make it wait at the exit while it holds the lock.
    BasicBlock *const latch = access_.getParent(), *const exit = latch->splitBasicBlock(&access_);
    latch->getTerminator()->eraseFromParent();
    b_.SetInsertPoint(latch);
    b_.CreateCondBr(b_.CreateICmpEQ(b_.CreateXor(seen, zero), version), exit, loop);
    if (isa<AtomicCmpXchgInst>(access_) && !access_.use_empty()) replace(*access_.user_back(), old);
    replace(access_, access_.use_empty() ? nullptr : old);
  }

 private:
  Value* half(Value* whole, unsigned index) {
    return b_.CreateTrunc(b_.CreateLShr(whole, index == 0 ? 0 : 32), b_.getInt32Ty());
  }

  Value* address(Location start, Value* bytes) {
    return create_address(b_,
                          {start.object, b_.CreateAdd(start.offset, b_.CreateZExt(bytes, start.offset->getType()))});
  }

  Value* load(Location start, Value* bytes) {
    LoadInst* const word = b_.CreateLoad(b_.getInt32Ty(), address(start, bytes));
    word->setAtomic(relaxed);
    return word;
  }

  Value* update(AtomicRMWInst::BinOp operation, Location start, Value* bytes, Value* operand) {
    return b_.CreateAtomicRMW(operation, address(start, bytes), operand, {}, relaxed);
  }

  Location lock_of(std::uint32_t first_lock) {
    Value* key = b_.CreateTrunc(place_.offset, b_.getInt32Ty());
    if (place_.object != nullptr && is_shared(kind_of(*place_.object)))
      key = b_.CreateAdd(key, emit(b_, Builtin::group_id, {b_.getInt32(0)}));
    Value* const index = b_.CreateLShr(b_.CreateMul(key, b_.getInt32(0x9e3779b9)), 32 - lock_bits);
    return {&object_of(*access_.getModule(), ObjectKind::constants),
            b_.CreateAdd(b_.CreateShl(index, 2), b_.getInt32(first_lock))};
  }

  Instruction& access_;
  IRBuilder<> b_;
  Location place_;
};

}  // namespace

void emulate_wide_atomics(Function& entry, ConstantBlock& constants) {
  const SmallVector<Instruction*> accesses = filter_to_vector(all<Instruction>(entry), is_wide_atomic);
  if (all_of(accesses, only_adds)) {
    for (Instruction* access : accesses) WideAtomic(*access).add_by_halves();
    return;
  }
  const std::uint32_t first_lock = constants.bytes.size();
  constants.bytes.resize(first_lock + (4 << lock_bits));
  for (Instruction* access : accesses) WideAtomic(*access).do_under_lock(first_lock);
}

}  // namespace weft::compiler
