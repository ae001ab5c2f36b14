#include "compiler/ir/kernel_module.hpp"
#include "compiler/legalise/rounding.hpp"
#include "compiler/legalise/types.hpp"

#include <llvm/Transforms/Utils/IntegerDivision.h>

namespace weft::compiler {
namespace {

using namespace Intrinsic;

class Expander {
 public:
  explicit Expander(IntrinsicInst& call)
      : call_(call),
        id_(call.getIntrinsicID()),
        b_(&call),
        x_(call.getArgOperand(0)),
        y_(call.arg_size() > 1 ? call.getArgOperand(1) : nullptr),
        type_(x_->getType()),
        width_(type_->getScalarSizeInBits()) {}

  /// Returns the call's expansion, or null if the call stays. The result may use other intrinsics that need expanding.
  Value* expand() {
    if (type_->isFloatingPointTy()) return real();
    if (id_ == ptrmask) return b_.CreateIntToPtr(b_.CreateAnd(b_.CreatePtrToInt(x_, y_->getType()), y_), type_);
    if (id_ == launder_invariant_group) return x_;
    if (auto* checked = dyn_cast<WithOverflowInst>(&call_)) return with_overflow(*checked);
    if (auto* saturating = dyn_cast<SaturatingInst>(&call_)) return saturate(*saturating);
    const bool native = width_ == 32 || width_ == 64;
    if (auto* extreme = dyn_cast<MinMaxIntrinsic>(&call_))
      return native ? nullptr : b_.CreateSelect(b_.CreateICmp(extreme->getPredicate(), x_, y_), x_, y_);
    if (auto* order = dyn_cast<CmpIntrinsic>(&call_)) {
      // NVIDIA's Vulkan driver fails to compile the difference of the two tests.
      Value* const greater = b_.CreateZExt(b_.CreateICmp(order->getGTPredicate(), x_, y_), call_.getType());
      return b_.CreateSelect(b_.CreateICmp(order->getLTPredicate(), x_, y_), Constant::getAllOnesValue(call_.getType()),
                             greater);
    }
    switch (id_) {
      case Intrinsic::abs: return native ? nullptr : b_.CreateSelect(b_.CreateIsNeg(x_), b_.CreateNeg(x_), x_);
      case fshl:
      case fshr: return funnel_shift();
      case bswap: return reverse_units(8);
      case bitreverse: return reverse_units(1);
      case cttz: return b_.CreateUnaryIntrinsic(ctpop, b_.CreateAnd(b_.CreateNot(x_), b_.CreateSub(x_, number(1))));
      case ctlz:
      case ctpop: return width_ == 32 ? nullptr : count_by_words();
      default: unexpected(call_);
    }
  }

 private:
  Constant* number(std::uint64_t value) const { return ConstantInt::get(type_, APInt(64, value).zextOrTrunc(width_)); }

  Value* funnel_shift() {
    Value* const amount = b_.CreateURem(call_.getArgOperand(2), number(width_));
    // In two steps, since a shift by the whole width is undefined.
    Value* const rest = b_.CreateSub(number(width_ - 1), amount);
    if (id_ == fshl) return b_.CreateOr(b_.CreateShl(x_, amount), b_.CreateLShr(b_.CreateLShr(y_, 1), rest));
    return b_.CreateOr(b_.CreateShl(b_.CreateShl(x_, 1), rest), b_.CreateLShr(y_, amount));
  }

  /// Swaps halves, then the halves of each half, down to units of this many bits.
  Value* reverse_units(unsigned unit) {
    const unsigned whole = bit_ceil(width_);
    Value* value = b_.CreateZExt(x_, b_.getIntNTy(whole));
    for (unsigned half = whole / 2; half >= unit; half /= 2) {
      const APInt low = APInt::getSplat(whole, APInt::getLowBitsSet(half * 2, half));
      value = b_.CreateOr(b_.CreateShl(b_.CreateAnd(value, low), half), b_.CreateAnd(b_.CreateLShr(value, half), low));
    }
    return b_.CreateTrunc(b_.CreateLShr(value, whole - width_), type_);
  }

  Value* count_by_words() {
    Value* total = b_.getInt32(id_ == ctlz ? width_ : 0);
    for (unsigned low = 0; low < width_; low += 32) {
      Value* const word = b_.CreateZExtOrTrunc(b_.CreateLShr(x_, low), b_.getInt32Ty());
      if (id_ == ctpop) {
        total = b_.CreateAdd(total, b_.CreateUnaryIntrinsic(ctpop, word));
      } else {
        Value* const zeros =
            b_.CreateAdd(b_.CreateBinaryIntrinsic(ctlz, word, b_.getFalse()), b_.getInt32(width_ - low - 32));
        total = b_.CreateSelect(b_.CreateIsNull(word), total, zeros);
      }
    }
    return b_.CreateZExtOrTrunc(total, type_);
  }

  Value* overflows(const BinaryOpIntrinsic& operation, Value* result) {
    const bool adds = operation.getBinaryOp() == Instruction::Add;
    if (operation.getBinaryOp() == Instruction::Mul) {
      Type* const twice = b_.getIntNTy(width_ * 2);
      const auto extend = [&](Value* value) { return b_.CreateIntCast(value, twice, operation.isSigned()); };
      Value *const left = extend(x_), *const right = extend(y_), *const product = b_.CreateMul(left, right);
      return b_.CreateICmpNE(product, extend(result));
    }
    if (!operation.isSigned()) return adds ? b_.CreateICmpULT(result, x_) : b_.CreateICmpULT(x_, y_);
    Value* const changed = b_.CreateXor(x_, result);
    return b_.CreateIsNeg(b_.CreateAnd(changed, b_.CreateXor(y_, adds ? result : x_)));
  }

  Value* with_overflow(const WithOverflowInst& operation) {
    Value* const result = b_.CreateBinOp(operation.getBinaryOp(), x_, y_);
    Value* const overflowed = overflows(operation, result);
    return b_.CreateInsertValue(b_.CreateInsertValue(PoisonValue::get(call_.getType()), result, 0), overflowed, 1);
  }

  Value* saturate(const SaturatingInst& operation) {
    Value* const result = b_.CreateBinOp(operation.getBinaryOp(), x_, y_);
    Value* limit = operation.getBinaryOp() == Instruction::Add ? Constant::getAllOnesValue(type_) : number(0);
    if (operation.isSigned()) limit = b_.CreateXor(b_.CreateAShr(x_, width_ - 1), APInt::getSignedMaxValue(width_));
    return b_.CreateSelect(overflows(operation, result), limit, result);
  }

  Value* bits(Value* value) { return b_.CreateBitCast(value, b_.getIntNTy(width_)); }

  Value* is_in_class() {
    const fltSemantics& format = type_->getFltSemantics();
    const APInt infinity = APFloat::getInf(format).bitcastToAPInt(),
                normal = APFloat::getSmallestNormalized(format).bitcastToAPInt();
    const APInt quiet = APFloat::getQNaN(format).bitcastToAPInt(), sign = APInt::getSignMask(width_), zero(width_, 0);
    // The bits of each class are one range, or for NaN two.
    const std::tuple<FPClassTest, FPClassTest, APInt, APInt> ranges[] = {
        {fcPosZero, fcNegZero, zero, zero + 1},       {fcPosSubnormal, fcNegSubnormal, zero + 1, normal},
        {fcPosNormal, fcNegNormal, normal, infinity}, {fcPosInf, fcNegInf, infinity, infinity + 1},
        {fcSNan, fcSNan, infinity + 1, quiet},        {fcQNan, fcQNan, quiet, sign}};
    const auto wanted = static_cast<FPClassTest>(constant_argument(call_, 1));
    Value* const whole = bits(x_);
    Value* result = b_.getFalse();
    for (const auto& [positive, negative, first, end] : ranges) {
      const bool has_positive = (wanted & positive) != 0, has_negative = (wanted & negative) != 0;
      if (!has_positive && !has_negative) continue;
      Value* const tested = has_positive && has_negative ? b_.CreateAnd(whole, ~sign) : whole;
      Value* const distance = b_.CreateSub(tested, b_.getInt(has_positive ? first : first | sign));
      result = b_.CreateOr(b_.CreateICmpULT(distance, b_.getInt(end - first)), result);
    }
    return result;
  }

  /// Expands `minimum` or `maximum`, which differ from minnum and maxnum in that NaN wins and -0 is below +0.
  Value* ordered_extreme() {
    Value* const either =
        b_.CreateBinaryIntrinsic(id_ == Intrinsic::minimum ? Intrinsic::minnum : Intrinsic::maxnum, x_, y_);
    Value *const left = bits(x_), *const right = bits(y_);
    Value* const tie =
        b_.CreateBitCast(id_ == Intrinsic::minimum ? b_.CreateOr(left, right) : b_.CreateAnd(left, right), type_);
    Value* const ordered = b_.CreateSelect(b_.CreateFCmpOEQ(x_, y_), tie, either);
    return b_.CreateSelect(b_.CreateFCmpUNO(x_, y_), ConstantFP::getQNaN(type_), ordered);
  }

  Value* saturating_conversion() {
    const bool is_signed = id_ == fptosi_sat;
    const unsigned bits = call_.getType()->getIntegerBitWidth();
    const double limit = APInt::getOneBitSet(bits + 1, bits - (is_signed ? 1 : 0)).roundToDouble();
    Value* value =
        b_.CreateFreeze(b_.CreateCast(is_signed ? Instruction::FPToSI : Instruction::FPToUI, x_, call_.getType()));
    value = b_.CreateSelect(b_.CreateFCmpOGE(x_, ConstantFP::get(type_, limit)),
                            b_.getInt(is_signed ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits)), value);
    value = b_.CreateSelect(b_.CreateFCmpOLE(x_, ConstantFP::get(type_, is_signed ? -limit : 0)),
                            b_.getInt(is_signed ? APInt::getSignedMinValue(bits) : APInt(bits, 0)), value);
    return b_.CreateSelect(b_.CreateFCmpUNO(x_, x_), b_.getIntN(bits, 0), value);
  }

  Value* real() {
    switch (id_) {
      case Intrinsic::copysign: {
        Value* const magnitude = b_.CreateAnd(bits(x_), APInt::getSignedMaxValue(width_));
        return b_.CreateBitCast(b_.CreateOr(magnitude, b_.CreateAnd(bits(y_), APInt::getSignMask(width_))), type_);
      }
      case Intrinsic::round: return round_by_truncating(b_, x_);
      case Intrinsic::rint:
      case Intrinsic::nearbyint: return b_.CreateUnaryIntrinsic(Intrinsic::roundeven, x_);
      case Intrinsic::minimumnum: return b_.CreateMinNum(x_, y_);
      case Intrinsic::maximumnum: return b_.CreateMaxNum(x_, y_);
      case Intrinsic::minimum:
      case Intrinsic::maximum: return ordered_extreme();
      case Intrinsic::canonicalize:
      case arithmetic_fence: return x_;
      case is_fpclass: return is_in_class();
      case fptosi_sat:
      case fptoui_sat: return saturating_conversion();
      default: return nullptr;
    }
  }

  IntrinsicInst& call_;
  ID id_;
  IRBuilder<> b_;
  Value *x_, *y_;
  Type* type_;
  unsigned width_;
};

void expand_wide_division(BinaryOperator& operation) {
  if (!operation.isIntDivRem() || operation.getType()->getScalarSizeInBits() <= 64) return;
  const bool is_remainder = operation.getOpcode() == Instruction::SRem || operation.getOpcode() == Instruction::URem;
  // The funnel shifts' remainders by their width end up here too.
  if (const APInt* divisor = nullptr;
      operation.getOpcode() == Instruction::URem && match(operation.getOperand(1), PatternMatch::m_Power2(divisor)))
    return replace(operation, IRBuilder<>(&operation).CreateAnd(operation.getOperand(0), *divisor - 1));
  (is_remainder ? expandRemainder : expandDivision)(&operation);
}

}  // namespace

Value* expansion_of(IntrinsicInst& call) {
  return isa<MemIntrinsic>(call) || call.arg_empty() ? nullptr : Expander(call).expand();
}

void expand_intrinsics(Function& function) {
  for (bool changed = true; changed;) {
    changed = false;
    for (BinaryOperator* operation : all<BinaryOperator>(function)) expand_wide_division(*operation);
    for (IntrinsicInst* call : all<IntrinsicInst>(function)) {
      if (call->isAssumeLikeIntrinsic()) {
        call->eraseFromParent();
      } else if (Value* value = expansion_of(*call)) {
        replace(*call, value);
        changed = true;
      }
    }
  }
}

void form_multiply_adds(Function& function) {
  using namespace PatternMatch;
  for (BinaryOperator* sum : all<BinaryOperator>(function)) {
    const bool subtracts = sum->getOpcode() == Instruction::FSub;
    if ((!subtracts && sum->getOpcode() != Instruction::FAdd) || !sum->hasAllowContract()) continue;
    for (const unsigned side : {0, 1}) {
      Value *a = nullptr, *b = nullptr, *c = sum->getOperand(1 - side);
      if (!match(sum->getOperand(side), m_FMul(m_Value(a), m_Value(b))) ||
          !cast<Instruction>(sum->getOperand(side))->hasAllowContract())
        continue;
      IRBuilder<> builder(sum);
      Value*& negated = side == 0 ? c : a;
      if (subtracts) negated = builder.CreateFNeg(negated);
      replace(*sum, builder.CreateIntrinsic(fmuladd, {sum->getType()}, {a, b, c}));
      break;
    }
  }
}

}  // namespace weft::compiler
