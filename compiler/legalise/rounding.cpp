#include "compiler/legalise/rounding.hpp"

#include <cmath>

namespace weft::compiler {

void expand_rounding(Function& function, ArrayRef<Type::TypeID> types) {
  for (IntrinsicInst* call : all<IntrinsicInst>(function)) {
    const Intrinsic::ID id = call->getIntrinsicID();
    if (!is_contained(types, call->getType()->getTypeID()) ||
        !is_contained({Intrinsic::trunc, Intrinsic::floor, Intrinsic::ceil, Intrinsic::roundeven}, id))
      continue;
    IRBuilder<> builder(call);
    const auto number = [&](double value) { return ConstantFP::get(call->getType(), value); };
    const unsigned width = call->getType()->getScalarSizeInBits();
    Value *const x = call->getArgOperand(0), *const bits = builder.CreateBitCast(x, builder.getIntNTy(width));
    Value* const sign = builder.CreateAnd(bits, APInt::getSignMask(width));
    Value* const magnitude = builder.CreateUnaryIntrinsic(Intrinsic::fabs, x);
    // All numbers from `min_whole` up are whole, so adding it rounds a smaller number to an integer.
    Value* const min_whole = number(std::ldexp(1, call->getType()->getFPMantissaWidth() - 1));
    Value* whole = builder.CreateFSub(builder.CreateFAdd(magnitude, min_whole), min_whole);
    const auto step_if = [&](Value* condition, double by) {
      whole = builder.CreateSelect(condition, builder.CreateFAdd(whole, number(by)), whole);
    };
    if (id != Intrinsic::roundeven) step_if(builder.CreateFCmpOGT(whole, magnitude), -1);
    if (id == Intrinsic::floor || id == Intrinsic::ceil)
      step_if(builder.CreateAnd(builder.CreateFCmpOLT(whole, magnitude), id == Intrinsic::floor
                                                                             ? builder.CreateFCmpOLT(x, number(0))
                                                                             : builder.CreateFCmpOGT(x, number(0))),
              1);
    whole = builder.CreateBitCast(builder.CreateOr(builder.CreateBitCast(whole, bits->getType()), sign), x->getType());
    replace(*call, builder.CreateSelect(builder.CreateFCmpOLT(magnitude, min_whole), whole, x));
  }
}

Value* round_by_truncating(IRBuilderBase& builder, Value* x) {
  APFloat under_half(x->getType()->getScalarType()->getFltSemantics(), "0.5");
  under_half.next(true);
  return builder.CreateUnaryIntrinsic(
      Intrinsic::trunc, builder.CreateFAdd(x, builder.CreateCopySign(ConstantFP::get(x->getType(), under_half), x)));
}

}  // namespace weft::compiler
