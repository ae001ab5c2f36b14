#include "compiler/legalise/narrowing.hpp"

namespace weft::compiler {
namespace {

/// Returns the value in the narrow type, or null if it is neither from there nor a constant in its range. A denormal
/// constant is of no use, since a device may flush it.
Value* narrowed(IRBuilderBase& builder, Value* value, Type* narrow, RoundingMode rounding) {
  if (auto* widening = dyn_cast<FPExtInst>(value))
    return widening->getSrcTy()->getScalarSizeInBits() <= narrow->getScalarSizeInBits()
               ? builder.CreateFPExt(widening->getOperand(0), narrow)
               : nullptr;
  const auto* const constant = dyn_cast<ConstantFP>(value);
  if (constant == nullptr) return nullptr;
  APFloat number = constant->getValue();
  bool is_inexact = false;
  const APFloat::opStatus status = number.convert(narrow->getFltSemantics(), rounding, &is_inexact);
  const bool fits = (status & (APFloat::opOverflow | APFloat::opUnderflow)) == 0 && !number.isDenormal();
  return fits ? ConstantFP::get(narrow, number) : nullptr;
}

Value* narrow_comparison(IRBuilderBase& builder, FCmpInst& comparison, Type* narrow) {
  // The optimiser has put a constant second, and has narrowed the comparisons that need no rounding.
  const CmpInst::Predicate order = FCmpInst::getOrderedPredicate(comparison.getPredicate());
  const bool rounds_up = order == CmpInst::FCMP_OLT || order == CmpInst::FCMP_OGE;
  const bool rounds_down = order == CmpInst::FCMP_OGT || order == CmpInst::FCMP_OLE;
  if (!isa<FPExtInst>(comparison.getOperand(0)) || (!rounds_up && !rounds_down)) return nullptr;
  const RoundingMode rounding = rounds_up ? RoundingMode::TowardPositive : RoundingMode::TowardNegative;
  Value* const left = narrowed(builder, comparison.getOperand(0), narrow, rounding);
  Value* const right = narrowed(builder, comparison.getOperand(1), narrow, rounding);
  return left != nullptr && right != nullptr ? builder.CreateFCmp(comparison.getPredicate(), left, right) : nullptr;
}

Value* narrow_fast_operation(IRBuilderBase& builder, Instruction& operation, Type* narrow) {
  auto* const call = dyn_cast<IntrinsicInst>(&operation);
  if ((call == nullptr && !isa<BinaryOperator, UnaryOperator>(operation)) || !operation.hasApproxFunc() ||
      !operation.hasAllowReassoc())
    return nullptr;
  SmallVector<Value*> operands;
  for (Value* operand : drop_end(operation.operand_values(), call != nullptr ? 1 : 0))
    operands.push_back(narrowed(builder, operand, narrow, RoundingMode::NearestTiesToEven));
  if (is_contained(operands, nullptr)) return nullptr;
  builder.setFastMathFlags(operation.getFastMathFlags());
  return builder.CreateFPExt(call != nullptr ? builder.CreateIntrinsic(narrow, call->getIntrinsicID(), operands)
                                             : builder.CreateNAryOp(operation.getOpcode(), operands),
                             operation.getType());
}

}  // namespace

void narrow_operations(Function& function, FloatTypes types, Type* narrow) {
  for (Instruction* operation : all<Instruction>(function)) {
    if (operation->getNumOperands() == 0 || !types(operation->getOperand(0)->getType())) continue;
    IRBuilder<> builder(operation);
    Value* value = nullptr;
    if (auto* comparison = dyn_cast<FCmpInst>(operation)) {
      value = narrow_comparison(builder, *comparison, narrow);
    } else if (isa<FPTruncInst>(operation) && isa<FPExtInst>(operation->getOperand(0))) {
      value = narrowed(builder, operation->getOperand(0), narrow, RoundingMode::NearestTiesToEven);
      if (value != nullptr) value = builder.CreateFPCast(value, operation->getType());
    } else if (types(operation->getType())) {
      value = narrow_fast_operation(builder, *operation, narrow);
    }
    if (value != nullptr) replace(*operation, value);
  }
  for (FPExtInst* widening : all<FPExtInst>(function))
    if (widening->use_empty()) widening->eraseFromParent();
}

}  // namespace weft::compiler
