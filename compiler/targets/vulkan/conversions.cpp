#include "compiler/targets/vulkan/conversions.hpp"

namespace weft::compiler {

void split_long_conversions(Function& function) {
  for (CastInst* conversion : all<CastInst>(function)) {
    if (!isa<FPToUIInst, FPToSIInst>(conversion) || !conversion->getType()->isIntegerTy(64)) continue;
    IRBuilder<> builder(conversion);
    Value* const x = conversion->getOperand(0);
    const auto scale = [&](Value* value, double by) {
      return builder.CreateFMul(value, ConstantFP::get(x->getType(), by));
    };
    const auto half = [&](Value* value) {
      return builder.CreateZExt(builder.CreateFPToUI(value, builder.getInt32Ty()), builder.getInt64Ty());
    };
    // Every step is exact.
    Value* const magnitude = builder.CreateUnaryIntrinsic(Intrinsic::fabs, x);
    Value* const high = builder.CreateUnaryIntrinsic(Intrinsic::trunc, scale(magnitude, 0x1p-32));
    Value* const low = half(builder.CreateFSub(magnitude, scale(high, 0x1p32)));
    Value* whole = builder.CreateOr(builder.CreateShl(half(high), 32), low);
    if (isa<FPToSIInst>(conversion)) {
      Value* const negated = builder.CreateNeg(whole);
      whole = builder.CreateSelect(builder.CreateFCmpOLT(x, ConstantFP::getZero(x->getType())), negated, whole);
    }
    replace(*conversion, whole);
  }
}

}  // namespace weft::compiler
