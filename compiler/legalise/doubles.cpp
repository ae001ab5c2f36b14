#include "compiler/legalise/types.hpp"

#include "compiler/legalise/retyper.hpp"

#include <llvm/Support/KnownBits.h>

namespace weft::compiler {
namespace {

/// Returns the bits of a float widened to a double. It uses only integer operations, since a GPU may flush denormals.
Value* widened_bits(IRBuilderBase& b, Value* single) {
  constexpr unsigned rebias = 1023 - 127;
  Value* const bits = b.CreateBitCast(single, b.getInt32Ty());
  Value* const magnitude = b.CreateAnd(bits, 0x7fffffff);
  // A denormal moves up until its first bit is in the exponent's field.
  Value* const zeros = b.CreateBinaryIntrinsic(Intrinsic::ctlz, magnitude, b.getFalse());
  Value* const shift = b.CreateSub(b.CreateBinaryIntrinsic(Intrinsic::umax, zeros, b.getInt32(8)), b.getInt32(8));
  Value* const is_finite = b.CreateICmpULT(magnitude, b.getInt32(0x7f800000));
  Value* const added = b.CreateSelect(is_finite, b.CreateSub(b.getInt32(rebias), shift), b.getInt32(2 * rebias));
  const auto placed = [&](Value* word, unsigned place) {
    return b.CreateShl(b.CreateZExt(word, b.getInt64Ty()), place);
  };
  Value* const fraction = placed(b.CreateShl(magnitude, shift), 29);
  Value* const whole = b.CreateAdd(fraction, placed(added, 52));
  Value* const sign = placed(b.CreateXor(bits, magnitude), 32);
  return b.CreateOr(b.CreateSelect(b.CreateIsNull(magnitude), b.getInt64(0), whole), sign);
}

class DoubleRemover final : public Retyper {
  SmallVector<Type*, 2> part_types(Type* type) const override {
    if (!type->isDoubleTy()) return {};
    return {Type::getInt64Ty(type->getContext())};
  }

  Parts split_constant(Constant& constant) override {
    return {ConstantInt::get(constant.getContext(), cast<ConstantFP>(constant).getValue().bitcastToAPInt())};
  }

  Parts rewrite(IRBuilderBase& builder, Instruction& instruction) override {
    Value* const first = part(instruction.getOperand(0));
    if (isa<LoadInst, StoreInst>(instruction)) {
      Instruction* const copy = builder.Insert(instruction.clone());
      if (isa<LoadInst>(copy)) copy->mutateType(builder.getInt64Ty());
      copy->setOperand(0, first);
      return {copy};
    }
    if (isa<BitCastInst>(instruction)) return {first};
    if (auto* conversion = dyn_cast<CastInst>(&instruction))
      return {widened_bits(builder, builder.CreateCast(conversion->getOpcode(), first, builder.getFloatTy()))};
    const APInt sign = APInt::getSignMask(64);
    return {isa<UnaryOperator>(instruction) ? builder.CreateXor(first, sign) : builder.CreateAnd(first, ~sign)};
  }
};

}  // namespace

void keep_doubles_as_bits(Function& function) { DoubleRemover().run(function); }

}  // namespace weft::compiler
