#include "compiler/targets/cpu/baseline_math.hpp"

#include <cmath>

namespace weft::compiler {
namespace {

bool rounds_to_whole(const IntrinsicInst& call) {
  return is_contained({Intrinsic::floor, Intrinsic::ceil, Intrinsic::trunc, Intrinsic::round, Intrinsic::roundeven,
                       Intrinsic::rint, Intrinsic::nearbyint},
                      call.getIntrinsicID()) &&
         (call.getType()->isFloatTy() || call.getType()->isDoubleTy());
}

Value* rounded(IRBuilderBase& builder, Intrinsic::ID how, Value* x) {
  const auto number = [&](double value) { return ConstantFP::get(x->getType(), value); };
  const auto one_if = [&](Value* condition) { return builder.CreateSelect(condition, number(1), number(0)); };
  // From here on all numbers are whole, so adding it rounds a smaller one.
  Value* const least_whole = number(std::ldexp(1, x->getType()->getFPMantissaWidth() - 1));
  Value* const size = builder.CreateUnaryIntrinsic(Intrinsic::fabs, x);
  Value* whole = builder.CreateFSub(builder.CreateFAdd(size, least_whole), least_whole);
  if (how == Intrinsic::floor || how == Intrinsic::ceil) {
    whole = builder.CreateCopySign(whole, x);
    whole = how == Intrinsic::floor ? builder.CreateFSub(whole, one_if(builder.CreateFCmpOGT(whole, x)))
                                    : builder.CreateFAdd(whole, one_if(builder.CreateFCmpOLT(whole, x)));
  } else if (how == Intrinsic::trunc) {
    whole = builder.CreateFSub(whole, one_if(builder.CreateFCmpOGT(whole, size)));
  } else if (how == Intrinsic::round) {
    whole = builder.CreateFAdd(whole, one_if(builder.CreateFCmpOEQ(builder.CreateFSub(size, whole), number(0.5))));
  }
  return builder.CreateSelect(builder.CreateFCmpOLT(size, least_whole), builder.CreateCopySign(whole, x), x);
}

}  // namespace

void widen_fused_operations(Function& library_function) {
  DenseMap<Value*, Value*> unrounded;
  for (IntrinsicInst* call : all<IntrinsicInst>(library_function)) {
    if (call->getIntrinsicID() != Intrinsic::fma || !call->getType()->isFloatTy()) continue;
    IRBuilder<> builder(call);
    // A polynomial stays wide from step to step. A value with other uses must be the same in all.
    const auto wide = map_to_vector(call->args(), [&](Value* operand) {
      Value* const exact = operand->hasOneUse() ? unrounded.lookup(operand) : nullptr;
      return exact != nullptr ? exact : builder.CreateFPExt(operand, builder.getDoubleTy());
    });
    Value* const sum = builder.CreateFAdd(builder.CreateFMul(wide[0], wide[1]), wide[2]);
    Value* const result = builder.CreateFPTrunc(sum, call->getType());
    unrounded[result] = sum;
    replace(*call, result);
  }
}

void expand_rounding(Function& function) {
  for (IntrinsicInst* call : all<IntrinsicInst>(function)) {
    IRBuilder<> builder(call);
    if (rounds_to_whole(*call)) replace(*call, rounded(builder, call->getIntrinsicID(), call->getArgOperand(0)));
  }
}

}  // namespace weft::compiler
