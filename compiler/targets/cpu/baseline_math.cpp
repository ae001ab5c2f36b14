#include "compiler/targets/cpu/baseline_math.hpp"

namespace weft::compiler {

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

}  // namespace weft::compiler
