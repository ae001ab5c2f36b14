#include "compiler/legalise/soft_floats.hpp"

#include "compiler/ir/math_functions.hpp"
#include "compiler/ir/source_location.hpp"
#include "compiler/legalise/types.hpp"

#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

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

/// Whether a float holds every value that a conversion from an integer may give.
bool converts_small_integer(const Instruction& conversion) {
  constexpr unsigned float_digits = 24;
  const DataLayout& layout = conversion.getDataLayout();
  if (isa<SIToFPInst>(conversion))
    return ComputeMaxSignificantBits(conversion.getOperand(0), layout) <= float_digits + 1;
  return computeKnownBits(conversion.getOperand(0), layout).countMaxActiveBits() <= float_digits;
}

class Softener {
 public:
  Softener(Instruction& operation, FloatTypes types)
      : operation_(operation), b_(&operation), x_(operation.getOperand(0)), type_(operation.getType()), types_(types) {}

  /// Returns what replaces the operation, or null if it only moves bits. The result may need softening in turn.
  Value* soften() {
    switch (operation_.getOpcode()) {
      case Instruction::FNeg: return with_sign(Instruction::Xor, APInt::getSignMask(type_->getScalarSizeInBits()));
      case Instruction::FAdd: return call("add", {x_, operand(1)});
      case Instruction::FSub: return call("add", {x_, b_.CreateFNeg(operand(1))});
      case Instruction::FMul: return call("multiply", {x_, operand(1)});
      case Instruction::FDiv: return call("divide", {x_, operand(1)});
      case Instruction::FCmp:
        return b_.CreateIsNotNull(
            b_.CreateAnd(call_software(b_, x_->getType(), "compare", b_.getInt32Ty(), {x_, operand(1)}),
                         cast<FCmpInst>(operation_).getPredicate()));
      case Instruction::FPExt:
      case Instruction::FPTrunc: return convert();
      case Instruction::SIToFP:
      case Instruction::UIToFP: return from_integer();
      case Instruction::FPToSI:
      case Instruction::FPToUI: return to_integer();
      default: return isa<IntrinsicInst>(operation_) ? intrinsic(cast<IntrinsicInst>(operation_)) : nullptr;
    }
  }

 private:
  Value* operand(unsigned index) const { return operation_.getOperand(index); }
  Value* call(StringRef name, ArrayRef<Value*> operands) { return call_software(b_, type_, name, type_, operands); }

  Value* with_sign(Instruction::BinaryOps change, const APInt& mask) {
    return b_.CreateBitCast(
        b_.CreateBinOp(change, b_.CreateBitCast(x_, b_.getIntNTy(mask.getBitWidth())), b_.getInt(mask)), type_);
  }

  Value* convert() {
    Type* const from = x_->getType();
    if (from->is16bitFPTy()) return b_.CreateFPExt(b_.CreateFPExt(x_, b_.getFloatTy()), type_);
    if (from->isFloatTy() && type_->isDoubleTy()) return b_.CreateBitCast(widened_bits(b_, x_), type_);
    return call_software(b_, from, "to_" + format_name(type_), type_, {x_});
  }

  Value* from_integer() {
    if (type_->isDoubleTy() && converts_small_integer(operation_))
      return b_.CreateFPExt(b_.CreateCast(cast<CastInst>(operation_).getOpcode(), x_, b_.getFloatTy()), type_);
    if (x_->getType()->getIntegerBitWidth() > bits_type(type_)->getBitWidth()) return nullptr;
    Value* const is_negative = isa<SIToFPInst>(operation_) ? b_.CreateIsNeg(x_) : b_.getFalse();
    Value* const magnitude = b_.CreateZExt(b_.CreateSelect(is_negative, b_.CreateNeg(x_), x_), bits_type(type_));
    return call("from_integer", {magnitude, b_.CreateZExt(is_negative, b_.getInt32Ty())});
  }

  Value* to_integer() {
    IntegerType* const widest = bits_type(x_->getType());
    if (type_->getIntegerBitWidth() > widest->getBitWidth()) return nullptr;
    return b_.CreateTrunc(call_software(b_, x_->getType(), "to_integer", widest, {x_}), type_);
  }

  Value* intrinsic(IntrinsicInst& function) {
    switch (const Intrinsic::ID id = function.getIntrinsicID()) {
      case Intrinsic::fabs: return with_sign(Instruction::And, APInt::getSignedMaxValue(type_->getScalarSizeInBits()));
      case Intrinsic::sqrt: return call("sqrt", {x_});
      // These are in the order of the library's `Rounding`.
      case Intrinsic::trunc: return call("to_whole", {x_, b_.getInt32(0)});
      case Intrinsic::floor: return call("to_whole", {x_, b_.getInt32(1)});
      case Intrinsic::ceil: return call("to_whole", {x_, b_.getInt32(2)});
      case Intrinsic::roundeven: return call("to_whole", {x_, b_.getInt32(3)});
      case Intrinsic::minnum:
      case Intrinsic::maxnum: {
        Value* const wins =
            id == Intrinsic::minnum ? b_.CreateFCmpOLT(operand(1), x_) : b_.CreateFCmpOGT(operand(1), x_);
        return b_.CreateSelect(b_.CreateOr(wins, b_.createIsFPClass(x_, fcNan)), operand(1), x_);
      }
      case Intrinsic::fma:
        if (fusion_of(function) != Fusion::optional) return call("fma", {x_, operand(1), operand(2)});
        [[fallthrough]];
      // Fusing would be no faster, and a host does not fuse long doubles either.
      case Intrinsic::fmuladd: return call("add", {call("multiply", {x_, operand(1)}), operand(2)});
      default: return types_(x_->getType()) ? expansion_of(function) : nullptr;
    }
  }

  Instruction& operation_;
  IRBuilder<> b_;
  Value* x_;
  Type* type_;
  FloatTypes types_;
};

/// Turns an atomic addition, or the like, into a compare-exchange loop around an ordinary one.
void update_in_loop(AtomicRMWInst& update) {
  IRBuilder<> builder(&update);
  Type* const word = bits_type(update.getType());
  Value* const address = update.getPointerOperand();
  LoadInst* const first = builder.CreateAlignedLoad(word, address, update.getAlign());
  first->setAtomic(AtomicOrdering::Monotonic, update.getSyncScopeID());
  BasicBlock *const before = update.getParent(), *const loop = before->splitBasicBlock(&update);
  BasicBlock* const after = loop->splitBasicBlock(&update);
  loop->getTerminator()->eraseFromParent();

  builder.SetInsertPoint(loop);
  PHINode* const expected = builder.CreatePHI(word, 2);
  Value* const old = reinterpret_float(builder, expected, update.getType());
  Value* const desired = buildAtomicRMWValue(update.getOperation(), builder, old, update.getValOperand());
  Value* const seen = builder.CreateExtractValue(
      builder.CreateAtomicCmpXchg(address, expected, reinterpret_float(builder, desired, word), update.getAlign(),
                                  update.getOrdering(), AtomicOrdering::Monotonic, update.getSyncScopeID()),
      0);
  builder.CreateCondBr(builder.CreateICmpEQ(seen, expected), after, loop);
  expected->addIncoming(first, before);
  expected->addIncoming(seen, loop);
  replace(update, old);
}

bool calls_software(const CallInst& call, FloatTypes types) {
  const Function* const callee = callee_of(call);
  if (callee == nullptr || !callee->isDeclaration()) return false;
  LLVMContext& context = call.getContext();
  return any_of(
      std::array{Type::getDoubleTy(context), Type::getX86_FP80Ty(context), Type::getFP128Ty(context)},
      [&](const Type* type) { return types(type) && callee->getName().starts_with((format_name(type) + "_").str()); });
}

}  // namespace

StringRef format_name(const Type* type) {
  switch (type->getTypeID()) {
    case Type::HalfTyID: return "binary16";
    case Type::BFloatTyID: return "bfloat16";
    case Type::FloatTyID: return "binary32";
    case Type::DoubleTyID: return "binary64";
    case Type::X86_FP80TyID: return "x87";
    default: return "binary128";
  }
}

Value* call_software(IRBuilderBase& builder, const Type* format, const Twine& name, Type* result,
                     ArrayRef<Value*> operands) {
  const auto passed = [](Type* type) { return type->isFloatingPointTy() ? bits_type(type) : type; };
  const auto types = map_to_vector(operands, [&](const Value* operand) { return passed(operand->getType()); });
  const auto arguments = map_to_vector(
      operands, [&](Value* operand) { return reinterpret_float(builder, operand, passed(operand->getType())); });
  const FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      (format_name(format) + "_" + name).str(), FunctionType::get(passed(result), types, false));
  Value* bits = builder.CreateCall(callee, arguments);
  // The software leaves x87's padding clear, so the next operation need not clear it.
  if (result->isX86_FP80Ty()) bits = builder.CreateTrunc(bits, builder.getIntNTy(80), "", true);
  return reinterpret_float(builder, bits, result);
}

void soften_arithmetic(Function& function, FloatTypes types) {
  for (AtomicRMWInst* update : all<AtomicRMWInst>(function))
    if (update->isFloatingPointOperation() && types(update->getType())) update_in_loop(*update);
  for (bool changed = true; std::exchange(changed, false);) {
    for (Instruction* operation : all<Instruction>(function)) {
      if (operation->getNumOperands() == 0 ||
          (!types(operation->getType()) && !types(operation->getOperand(0)->getType())))
        continue;
      if (Value* value = Softener(*operation, types).soften()) {
        replace(*operation, value);
        changed = true;
      }
    }
  }
}

void remark_on_software(Module& module, FloatTypes types, const Twine& what, Diagnostics& diagnostics) {
  if (!diagnostics.wants_remarks) return;
  std::set<std::pair<StringRef, unsigned>> lines;
  for (Function& function : module)
    for (const CallInst* call : all<CallInst>(function))
      if (const DILocation* place = calls_software(*call, types) ? user_location(call->getDebugLoc()) : nullptr)
        if (lines.emplace(place->getFilename(), place->getLine()).second) diagnostics.remark(what, call->getDebugLoc());
}

}  // namespace weft::compiler
