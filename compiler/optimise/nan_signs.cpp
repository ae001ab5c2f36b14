#include "compiler/optimise/nan_signs.hpp"

#include "compiler/ir/math_functions.hpp"

#include <llvm/IR/InlineAsm.h>

namespace weft::compiler {
namespace {

bool changes_sign(const Value* value) {
  using namespace PatternMatch;
  return isa<UnaryOperator>(value) || match(value, m_FAbs(m_Value()));
}

bool passes_bits_on(const User* user) {
  return changes_sign(user) || isa<PHINode, SelectInst, FreezeInst, InsertElementInst, ExtractElementInst,
                                   ShuffleVectorInst, InsertValueInst, ExtractValueInst>(user);
}

/// Whether any NaN is as good as another to this user.
bool is_arithmetic(const User* user) {
  if (const auto* call = dyn_cast<IntrinsicInst>(user))
    return call->getIntrinsicID() != Intrinsic::copysign && call->doesNotAccessMemory() && !call->isConvergent();
  if (const auto* call = dyn_cast<CallInst>(user)) return find_math_function(callee_name(*call)).has_value();
  return isa<BinaryOperator, FCmpInst, FPToSIInst, FPToUIInst>(user);
}

bool shows_bits(const User* user, SmallPtrSetImpl<const User*>& visited) {
  if (!passes_bits_on(user)) return !is_arithmetic(user);
  return visited.insert(user).second &&
         any_of(user->users(), [&](const User* next) { return shows_bits(next, visited); });
}

Value* on_bits(Instruction& change, MakeMask mask_of) {
  IRBuilder<> builder(&change);
  Type* const type = change.getType();
  const APInt sign = APInt::getSignMask(type->getScalarSizeInBits());
  const bool negates = isa<UnaryOperator>(change);
  Value* mask = mask_of(builder, negates ? sign : ~sign);
  if (const auto* vector = dyn_cast<VectorType>(type))
    mask = builder.CreateVectorSplat(vector->getElementCount(), mask);
  Value* const bits = builder.CreateBitCast(change.getOperand(0), mask->getType());
  return builder.CreateBitCast(negates ? builder.CreateXor(bits, mask) : builder.CreateAnd(bits, mask), type);
}

}  // namespace

void keep_nan_signs(Function& function) {
  keep_nan_signs_with(function, [](IRBuilderBase& builder, const APInt& bits) { return builder.getInt(bits); });
}

void keep_nan_signs_with(Function& function, MakeMask mask_of) {
  for (Instruction* change : all<Instruction>(function)) {
    if (!changes_sign(change) || change->hasNoNaNs()) continue;
    Value* exact = nullptr;
    for (Use& use : make_early_inc_range(change->uses())) {
      SmallPtrSet<const User*, 8> visited;
      if (!shows_bits(use.getUser(), visited)) continue;
      if (exact == nullptr) exact = on_bits(*change, mask_of);
      use = exact;
    }
    if (change->use_empty()) change->eraseFromParent();
  }
}

}  // namespace weft::compiler
