#include "compiler/convergence/emulated_subgroups.hpp"

#include "compiler/convergence/predication.hpp"
#include "compiler/convergence/scope.hpp"
#include "compiler/ir/atomic_orders.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/shared_memory.hpp"
#include "contract/dispatch.hpp"

namespace weft::compiler {
namespace {

using weft::detail::shuffle_mode;

class Emulation {
 public:
  Emulation(Function& entry, unsigned width, const image::Variant& variant)
      : module_(*entry.getParent()), b_(entry.getContext()), width_(width) {
    if (const auto [x, y, z] = variant.fixed_group_size; x != 0) max_threads_ = alignTo(x * y * z, width);
  }

  Value* lower(CallInst& collective) {
    b_.SetInsertPoint(&collective);
    if (builtin_of(collective) == Builtin::shuffle) return shuffle(collective);
    if (builtin_of(collective) == Builtin::ballot) return ballot(collective.getArgOperand(0));
    emit(b_, Builtin::barrier);
    return nullptr;
  }

 private:
  Value* word_at(Constant*& array, unsigned words, Value* index) {
    if (array == nullptr) array = create_shared(module_, std::uint64_t{words} * 4, Align(4), false);
    return b_.CreateInBoundsGEP(b_.getInt32Ty(), array, b_.CreateZExt(index, b_.getInt64Ty()));
  }

  Value* group_threads() {
    const auto along = [&](unsigned axis) { return emit(b_, Builtin::group_size, {b_.getInt32(axis)}); };
    Value* const plane = b_.CreateMul(along(0), along(1));
    return b_.CreateMul(plane, along(2));
  }

  Value* source_lane(const CallInst& call, Value* rank) {
    Value* const operand = b_.CreateFreeze(call.getArgOperand(1));  // An inactive lane may have none.
    switch (static_cast<shuffle_mode>(constant_argument(call, 2))) {
      case shuffle_mode::up: return b_.CreateSub(rank, operand);
      case shuffle_mode::down: return b_.CreateAdd(rank, operand);
      case shuffle_mode::butterfly: return b_.CreateXor(rank, operand);
      default: return operand;
    }
  }

  Value* shuffle(const CallInst& call) {
    Value* const rank = group_rank(b_);
    b_.CreateStore(b_.CreateFreeze(call.getArgOperand(0)), word_at(words_, max_threads_, rank));
    emit(b_, Builtin::barrier);
    Value* const first = b_.CreateAnd(rank, -width_);
    Value* const source = b_.CreateOr(first, b_.CreateAnd(source_lane(call, rank), width_ - 1));
    Value* const word = b_.CreateLoad(b_.getInt32Ty(), word_at(words_, max_threads_, source));
    emit(b_, Builtin::barrier);
    return b_.CreateSelect(b_.CreateICmpULT(source, group_threads()), word, b_.getInt32(0));
  }

  /// The group has a bit for each thread, which that thread alone sets or clears.
  Value* ballot(Value* flag) {
    const unsigned words = divideCeil(max_threads_, 32);
    Value* const rank = group_rank(b_);
    Value* const own = word_at(votes_, words, b_.CreateLShr(rank, 5));
    Value* const bit = b_.CreateShl(b_.getInt32(1), b_.CreateAnd(rank, 31));
    const auto update = [&](AtomicRMWInst::BinOp operation, Value* operand) {
      set_scope(*b_.CreateAtomicRMW(operation, own, operand, Align(4), AtomicOrdering::Monotonic), scope::group);
    };
    update(AtomicRMWInst::And, b_.CreateNot(bit));
    update(AtomicRMWInst::Or, b_.CreateSelect(b_.CreateFreeze(flag), bit, b_.getInt32(0)));
    emit(b_, Builtin::barrier);

    Value* const first = b_.CreateAnd(rank, -width_);
    const auto read = [&](unsigned part) {
      Value* const index = b_.CreateAdd(b_.CreateLShr(first, 5), b_.getInt32(part));
      return b_.CreateZExt(b_.CreateFreeze(b_.CreateLoad(b_.getInt32Ty(), word_at(votes_, words, index))),
                           b_.getInt64Ty());
    };
    Value* votes = read(0);
    votes = width_ == 64 ? b_.CreateOr(votes, b_.CreateShl(read(1), 32))
                         : b_.CreateLShr(votes, b_.CreateZExt(b_.CreateAnd(first, 31), b_.getInt64Ty()));
    emit(b_, Builtin::barrier);
    Value* const lanes =
        b_.CreateBinaryIntrinsic(Intrinsic::umin, b_.CreateSub(group_threads(), first), b_.getInt32(width_));
    Value* const absent = b_.CreateZExt(b_.CreateSub(b_.getInt32(64), lanes), b_.getInt64Ty());
    return b_.CreateAnd(votes, b_.CreateLShr(b_.getInt64(~0ULL), absent));
  }

  Module& module_;
  IRBuilder<> b_;
  unsigned width_, max_threads_ = image::max_group_threads;
  Constant *words_ = nullptr, *votes_ = nullptr;
};

}  // namespace

void fold_subgroup_size(Function& entry, const KernelInfo& info) {
  const unsigned width = info.fixed_subgroup_size;
  if (width == 0) return;
  for (CallInst* call : calls_of(entry, Builtin::subgroup_size))
    replace(*call, ConstantInt::get(call->getType(), width));
  if (!info.emulates_subgroups) return;
  for (CallInst* call : calls_of(entry, Builtin::subgroup_lane)) {
    IRBuilder<> builder(call);
    replace(*call, builder.CreateAnd(group_rank(builder), width - 1));
  }
}

void emulate_subgroups(Function& entry, const KernelInfo& info, const image::Variant& variant, Optimiser& optimiser) {
  if (!info.emulates_subgroups) return;
  fold_subgroup_size(entry, info);  // Predication may have asked for the size again.
  size_subgroup_arrays(*entry.getParent(), info.fixed_subgroup_size);
  if (!has_collectives(entry, Scope::subgroup)) return;
  Emulation emulation(entry, info.fixed_subgroup_size, variant);
  for (CallInst* call : all<CallInst>(entry))
    if (belongs_to(*call, Scope::subgroup)) replace(*call, emulation.lower(*call));
  const BlockOrder order(entry, Scope::group, Failures::ignored, optimiser);
  predicate(Linearisation(order), optimiser, {});
  optimiser.tidy(entry);
}

}  // namespace weft::compiler
