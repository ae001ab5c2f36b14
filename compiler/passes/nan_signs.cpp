#include "compiler/passes/nan_signs.hpp"

#include "compiler/passes/math_functions.hpp"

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

/// NVPTX's instruction selection would turn a mask that it can see back into neg or abs.
Value* mask_of(IRBuilderBase& builder, const APInt& bits) {
  Value* const mask = builder.getInt(bits);
  if (!builder.GetInsertBlock()->getModule()->getTargetTriple().isNVPTX()) return mask;
  const unsigned width = bits.getBitWidth();
  const StringRef constraints = width == 16 ? "=h,h" : width == 32 ? "=r,r" : "=l,l";
  CallInst* const copy = builder.CreateCall(InlineAsm::get(FunctionType::get(mask->getType(), {mask->getType()}, false),
                                                           "mov.b" + utostr(width) + " $0, $1;", constraints, false),
                                            {mask});
  copy->setDoesNotAccessMemory();
  return copy;
}

Value* on_bits(Instruction& change) {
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
  for (Instruction* change : all<Instruction>(function)) {
    if (!changes_sign(change) || change->hasNoNaNs()) continue;
    Value* exact = nullptr;
    for (Use& use : make_early_inc_range(change->uses())) {
      SmallPtrSet<const User*, 8> visited;
      if (!shows_bits(use.getUser(), visited)) continue;
      if (exact == nullptr) exact = on_bits(*change);
      use = exact;
    }
    if (change->use_empty()) change->eraseFromParent();
  }
}

}  // namespace weft::compiler
