#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/profile.hpp"
#include "compiler/legalise/retyper.hpp"
#include "compiler/legalise/types.hpp"

namespace weft::compiler {
namespace {

unsigned width_of(const Value* value) { return value->getType()->getIntegerBitWidth(); }

/// Rewrites arithmetic on `i1` as selects and wider integers.
void lower_bool_arithmetic(Instruction& instruction) {
  if (!isa<CastInst, ICmpInst, BinaryOperator>(instruction)) return;
  IRBuilder<> builder(&instruction);
  Value* const x = instruction.getOperand(0);
  if (!x->getType()->isIntegerTy(1)) {
    if (!isa<CastInst>(instruction) || !instruction.getType()->isIntegerTy(1)) return;
    Value* const number = isa<TruncInst>(instruction) ? x : builder.CreateFPToSI(x, builder.getInt32Ty());
    return replace(instruction, builder.CreateIsNotNull(builder.CreateAnd(number, 1)));
  }
  if (auto* conversion = dyn_cast<CastInst>(&instruction)) {
    const auto of = [&](bool value) {
      return builder.CreateCast(conversion->getOpcode(), builder.getInt1(value), conversion->getType());
    };
    return replace(instruction, builder.CreateSelect(x, of(true), of(false)));
  }
  auto* const comparison = dyn_cast<ICmpInst>(&instruction);
  if (instruction.isBitwiseLogicOp() || (comparison != nullptr && comparison->isEquality())) return;
  const auto number = [&](Value* value) {
    return builder.CreateSelect(value, builder.getInt32(comparison != nullptr && comparison->isSigned() ? -1 : 1),
                                builder.getInt32(0));
  };
  Value *const left = number(x), *const right = number(instruction.getOperand(1));
  if (comparison != nullptr) return replace(instruction, builder.CreateICmp(comparison->getPredicate(), left, right));
  Value* const result = builder.CreateBinOp(cast<BinaryOperator>(instruction).getOpcode(), left, right);
  replace(instruction, builder.CreateIsNotNull(builder.CreateAnd(result, 1)));
}

/// Promotes each integer of an unsupported width to the next power of two, of at least 32 bits, zero-extended.
class Promoter final : public Retyper {
  static Type* container(Type* type) {
    if (!type->isIntegerTy() || type->isIntegerTy(1)) return type;
    return Type::getIntNTy(type->getContext(), std::max(32U, bit_ceil(type->getIntegerBitWidth())));
  }

  SmallVector<Type*, 2> part_types(Type* type) const override {
    if (container(type) == type) return {};
    return {container(type)};
  }

  Parts split_constant(Constant& constant) override {
    Type* const type = container(constant.getType());
    return {ConstantInt::get(type, cast<ConstantInt>(constant).getValue().zext(type->getIntegerBitWidth()))};
  }

  Value* operand(IRBuilderBase& builder, const Instruction& instruction, unsigned index, bool is_signed) {
    Value *const original = instruction.getOperand(index), *value = part(original);
    if (value == original) return value;
    // Undef becomes zero, since the promoted value's high bits must be clear.
    if (isa<UndefValue>(value)) value = Constant::getNullValue(value->getType());
    const unsigned spare = width_of(value) - width_of(original);
    return is_signed ? builder.CreateAShr(builder.CreateShl(value, spare), spare) : value;
  }

  static Value* masked(IRBuilderBase& builder, Value* value, const Type* type) {
    if (value->getType() == type) return value;
    return builder.CreateAnd(value, APInt::getLowBitsSet(width_of(value), type->getIntegerBitWidth()));
  }

  Parts rewrite(IRBuilderBase& builder, Instruction& instruction) override {
    Type* const type = instruction.getType();
    const unsigned opcode = instruction.getOpcode();
    if (isa<LoadInst>(instruction)) return {builder.CreateZExt(builder.Insert(instruction.clone()), container(type))};
    if (isa<StoreInst>(instruction)) {
      Value* const narrow =
          builder.CreateTrunc(operand(builder, instruction, 0, false), getLoadStoreType(&instruction));
      builder.Insert(instruction.clone())->setOperand(0, narrow);
      return {};
    }

    if (isa<BitCastInst>(instruction)) {
      Value* const from =
          builder.CreateTrunc(operand(builder, instruction, 0, false), instruction.getOperand(0)->getType());
      return {builder.CreateZExt(builder.CreateBitCast(from, type), container(type))};
    }

    const auto* const comparison = dyn_cast<ICmpInst>(&instruction);
    const bool is_signed = comparison != nullptr
                               ? comparison->isSigned()
                               : is_contained<unsigned>({Instruction::AShr, Instruction::SDiv, Instruction::SRem,
                                                         Instruction::SExt, Instruction::SIToFP},
                                                        opcode);
    Value* const x = operand(builder, instruction, 0, is_signed);
    if (isa<TruncInst, ZExtInst, SExtInst>(instruction)) {
      Value* const result = builder.CreateIntCast(x, container(type), is_signed);
      return {isa<ZExtInst>(instruction) ? result : masked(builder, result, type)};
    }
    if (auto* conversion = dyn_cast<CastInst>(&instruction))
      return {masked(builder, builder.CreateCast(conversion->getOpcode(), x, container(type)), type)};
    if (comparison == nullptr && !isa<BinaryOperator>(instruction)) unexpected(instruction);

    Value* const y = operand(builder, instruction, 1, is_signed && !instruction.isShift());
    if (comparison != nullptr) return {builder.CreateICmp(comparison->getPredicate(), x, y)};
    Value* const result = builder.CreateBinOp(static_cast<Instruction::BinaryOps>(opcode), x, y);
    const bool fits = instruction.isBitwiseLogicOp() ||
                      is_contained<unsigned>({Instruction::LShr, Instruction::UDiv, Instruction::URem}, opcode);
    return {fits ? result : masked(builder, result, type)};
  }
};

/// Splits the integers of one width into a low and a high half.
class Halver final : public Retyper {
 public:
  explicit Halver(unsigned width) : half_(width / 2) {}

 private:
  SmallVector<Type*, 2> part_types(Type* type) const override {
    if (!type->isIntegerTy(half_ * 2)) return {};
    return SmallVector<Type*, 2>(2, Type::getIntNTy(type->getContext(), half_));
  }

  Parts split_constant(Constant& constant) override {
    const APInt& value = cast<ConstantInt>(constant).getValue();
    return {ConstantInt::get(constant.getContext(), value.trunc(half_)),
            ConstantInt::get(constant.getContext(), value.extractBits(half_, half_))};
  }

  Value* as_number(IRBuilderBase& b, Value* flag) const {
    return b.CreateSelect(flag, b.getIntN(half_, 1), b.getIntN(half_, 0));
  }

  /// The high half of an unsigned product, from the products of quarters.
  Value* high_product(IRBuilderBase& b, Value* x, Value* y) const {
    const unsigned quarter = half_ / 2;
    const APInt mask = APInt::getLowBitsSet(half_, quarter);
    Value *const x0 = b.CreateAnd(x, mask), *const x1 = b.CreateLShr(x, quarter);
    Value *const y0 = b.CreateAnd(y, mask), *const y1 = b.CreateLShr(y, quarter);
    Value* const lowest = b.CreateLShr(b.CreateMul(x0, y0), quarter);
    Value* const first = b.CreateAdd(b.CreateMul(x1, y0), lowest);
    Value* const carried = b.CreateAnd(first, mask);
    Value* const second = b.CreateLShr(b.CreateAdd(b.CreateMul(x0, y1), carried), quarter);
    Value* const top = b.CreateMul(x1, y1);
    return b.CreateAdd(b.CreateAdd(top, b.CreateLShr(first, quarter)), second);
  }

  Parts shift(IRBuilderBase& b, Instruction::BinaryOps opcode, const Parts& x, Value* amount) const {
    Value* const far = b.CreateIsNotNull(b.CreateAnd(amount, half_));
    Value* const near = b.CreateAnd(amount, half_ - 1);
    Value* const rest = b.CreateXor(near, half_ - 1);
    // A shift by the whole width is undefined, so it takes two steps unless the amount is known to be positive.
    const auto cross = [&](Instruction::BinaryOps back, Value* half) {
      if (const auto* known = dyn_cast<ConstantInt>(near); known != nullptr && !known->isZero())
        return b.CreateBinOp(back, half, b.getIntN(half_, half_ - known->getZExtValue()));
      return b.CreateBinOp(back, b.CreateBinOp(back, half, b.getIntN(half_, 1)), rest);
    };
    if (opcode == Instruction::Shl) {
      Value* const low = b.CreateShl(x[0], near);
      Value* const crossing = cross(Instruction::LShr, x[0]);
      Value* const high = b.CreateOr(b.CreateShl(x[1], near), crossing);
      return {b.CreateSelect(far, b.getIntN(half_, 0), low), b.CreateSelect(far, low, high)};
    }
    Value* const high = b.CreateBinOp(opcode, x[1], near);
    Value* const crossing = cross(Instruction::Shl, x[1]);
    Value* const low = b.CreateOr(b.CreateLShr(x[0], near), crossing);
    Value* const fill = opcode == Instruction::AShr ? b.CreateAShr(x[1], half_ - 1) : b.getIntN(half_, 0);
    return {b.CreateSelect(far, high, low), b.CreateSelect(far, fill, high)};
  }

  Parts rewrite(IRBuilderBase& b, Instruction& instruction) override {
    const Parts x = parts(instruction.getOperand(0));
    if (isa<TruncInst>(instruction)) return {b.CreateTrunc(x[0], instruction.getType())};
    if (isa<ZExtInst, SExtInst>(instruction)) {
      Value* const low = b.CreateIntCast(x[0], b.getIntNTy(half_), isa<SExtInst>(instruction));
      return {low, isa<SExtInst>(instruction) ? b.CreateAShr(low, half_ - 1) : b.getIntN(half_, 0)};
    }
    if (!isa<ICmpInst, BinaryOperator>(instruction) || instruction.isIntDivRem()) unexpected(instruction);

    const Parts y = parts(instruction.getOperand(1));
    if (auto* comparison = dyn_cast<ICmpInst>(&instruction)) {
      Value* const by_low = b.CreateICmp(comparison->getUnsignedPredicate(), x[0], y[0]);
      Value* const by_high = b.CreateICmp(comparison->getPredicate(), x[1], y[1]);
      return {b.CreateSelect(b.CreateICmpEQ(x[1], y[1]), by_low, by_high)};
    }
    const Instruction::BinaryOps opcode = cast<BinaryOperator>(instruction).getOpcode();
    if (instruction.isShift()) return shift(b, opcode, x, y[0]);
    Value* const low = b.CreateBinOp(opcode, x[0], y[0]);
    if (opcode == Instruction::Mul) {
      Value *const first = b.CreateMul(x[0], y[1]), *const second = b.CreateMul(x[1], y[0]),
                   *const cross = b.CreateAdd(first, second);
      return {low, b.CreateAdd(high_product(b, x[0], y[0]), cross)};
    }
    Value* const high = b.CreateBinOp(opcode, x[1], y[1]);
    if (instruction.isBitwiseLogicOp()) return {low, high};
    Value* const carries = opcode == Instruction::Add ? b.CreateICmpULT(low, x[0]) : b.CreateICmpULT(x[0], y[0]);
    return {low, b.CreateBinOp(opcode, high, as_number(b, carries))};
  }

  unsigned half_;
};

unsigned widest_integer(Function& function) {
  unsigned widest = 0;
  for (const Instruction& instruction : instructions(function))
    if (instruction.getType()->isIntegerTy()) widest = std::max(widest, width_of(&instruction));
  return widest;
}

}  // namespace

void legalise_integers(Function& function, const Profile& profile) {
  for (Instruction* instruction : all<Instruction>(function)) lower_bool_arithmetic(*instruction);
  Promoter().run(function);
  for (unsigned width = widest_integer(function); width > profile.widest_integer; width /= 2)
    Halver(width).run(function);
}

}  // namespace weft::compiler
