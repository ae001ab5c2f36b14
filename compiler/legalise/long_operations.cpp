#include "compiler/legalise/long_operations.hpp"

#include "compiler/ir/evolution.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/legalise/types.hpp"

#include <llvm/Transforms/Utils/IntegerDivision.h>

namespace weft::compiler {
namespace {

bool is_long(const Value* value) {
  return value->getType()->isIntegerTy() && value->getType()->getIntegerBitWidth() > 32 &&
         value->getType()->getIntegerBitWidth() <= 64;
}

Function& division_loop(Module& module, Instruction::BinaryOps opcode) {
  const std::string name = std::string("weft_long_") + Instruction::getOpcodeName(opcode);
  if (Function* existing = module.getFunction(name)) return *existing;
  IRBuilder<> builder(module.getContext());
  Type* const type = builder.getInt64Ty();
  Function& function =
      *Function::Create(FunctionType::get(type, {type, type}, false), GlobalValue::InternalLinkage, name, module);
  function.setDoesNotAccessMemory();
  function.setDoesNotThrow();
  function.setWillReturn();
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", &function));
  auto* const operation = cast<BinaryOperator>(builder.CreateBinOp(opcode, function.getArg(0), function.getArg(1)));
  builder.CreateRet(operation);
  (opcode == Instruction::URem || opcode == Instruction::SRem ? expandRemainder : expandDivision)(operation);
  expand_intrinsics(function);
  return function;
}

Value* divide(BinaryOperator& operation) {
  const Instruction::BinaryOps opcode = operation.getOpcode();
  const bool is_signed = opcode == Instruction::SDiv || opcode == Instruction::SRem,
             is_remainder = opcode == Instruction::URem || opcode == Instruction::SRem;
  IRBuilder<> builder(&operation);
  Value* const x =
      builder.CreateFreeze(builder.CreateIntCast(operation.getOperand(0), builder.getInt64Ty(), is_signed));
  Value* const y = builder.CreateIntCast(operation.getOperand(1), builder.getInt64Ty(), is_signed);
  if (const APInt* divisor = nullptr; match(y, PatternMatch::m_Power2(divisor)) && !divisor->isNegative()) {
    Value* const bias = is_signed ? builder.CreateAnd(builder.CreateAShr(x, 63), *divisor - 1) : builder.getInt64(0);
    Value* const biased = builder.CreateAdd(x, bias);
    if (is_remainder) return builder.CreateSub(builder.CreateAnd(biased, *divisor - 1), bias);
    return is_signed ? builder.CreateAShr(biased, divisor->logBase2()) : builder.CreateLShr(x, divisor->logBase2());
  }

  Instruction *quick = nullptr, *slow = nullptr;
  SplitBlockAndInsertIfThenElse(builder.CreateIsNull(builder.CreateLShr(builder.CreateOr(x, y), 32)),
                                operation.getIterator(), &quick, &slow);
  builder.SetInsertPoint(&operation);
  PHINode* const result = builder.CreatePHI(builder.getInt64Ty(), 2);
  builder.SetInsertPoint(quick);
  Value *const dividend = builder.CreateTrunc(x, builder.getInt32Ty()), *const divisor = builder.CreateTrunc(
                                                                            y, builder.getInt32Ty());
  result->addIncoming(
      builder.CreateZExt(is_remainder ? builder.CreateURem(dividend, divisor) : builder.CreateUDiv(dividend, divisor),
                         builder.getInt64Ty()),
      quick->getParent());
  builder.SetInsertPoint(slow);
  result->addIncoming(builder.CreateCall(&division_loop(*operation.getModule(), opcode), {x, y}), slow->getParent());
  return result;
}

/// Converts the top 32 bits, of which the lowest records whether any below them is set. That rounds as the whole would.
Value* to_float(IRBuilderBase& builder, const CastInst& conversion) {
  const bool is_signed = isa<SIToFPInst>(conversion);
  Type* const word = builder.getInt32Ty();
  Value* const x = builder.CreateIntCast(conversion.getOperand(0), builder.getInt64Ty(), is_signed);
  Value* const sign = is_signed ? builder.CreateAShr(x, 63) : builder.getInt64(0);
  Value* const magnitude = builder.CreateSub(builder.CreateXor(x, sign), sign);
  Value* const high = builder.CreateTrunc(builder.CreateLShr(magnitude, 32), word);
  Value* const zeros = builder.CreateBinaryIntrinsic(Intrinsic::ctlz, high, builder.getFalse());
  Value* const shifted = builder.CreateShl(magnitude, builder.CreateZExt(zeros, x->getType()));
  Value* const sticky = builder.CreateZExt(builder.CreateIsNotNull(builder.CreateTrunc(shifted, word)), word);
  Value* const top = builder.CreateOr(builder.CreateTrunc(builder.CreateLShr(shifted, 32), word), sticky);
  Value* const power = builder.CreateShl(builder.CreateSub(builder.getInt32(127 + 32), zeros), 23);
  Value* const scale = builder.CreateOr(builder.CreateShl(builder.CreateTrunc(sign, word), 31), power);
  Value* const rounded = builder.CreateUIToFP(top, builder.getFloatTy());
  return builder.CreateFMul(rounded, builder.CreateBitCast(scale, builder.getFloatTy()));
}

Value* expansion_of_long(Instruction& instruction) {
  IRBuilder<> builder(&instruction);
  if (isa<UIToFPInst, SIToFPInst>(instruction) && is_long(instruction.getOperand(0)))
    return to_float(builder, cast<CastInst>(instruction));
  if (!is_long(&instruction)) return nullptr;
  if (instruction.isIntDivRem()) {
    Value* const result = divide(cast<BinaryOperator>(instruction));
    return IRBuilder<>(&instruction).CreateTrunc(result, instruction.getType());
  }
  if (isa<FPToUIInst, FPToSIInst>(instruction) && !instruction.getType()->isIntegerTy(64))
    return builder.CreateTrunc(
        builder.CreateCast(cast<CastInst>(instruction).getOpcode(), instruction.getOperand(0), builder.getInt64Ty()),
        instruction.getType());
  if (const auto* extreme = dyn_cast<MinMaxIntrinsic>(&instruction))
    return builder.CreateSelect(builder.CreateICmp(extreme->getPredicate(), extreme->getLHS(), extreme->getRHS()),
                                extreme->getLHS(), extreme->getRHS());
  Value* x = nullptr;
  if (!match(&instruction, PatternMatch::m_Intrinsic<Intrinsic::abs>(PatternMatch::m_Value(x)))) return nullptr;
  Value* const negated = builder.CreateNeg(x);
  return builder.CreateSelect(builder.CreateIsNeg(x), negated, x);
}

}  // namespace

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

void expand_long_operations(Module& module) {
  for (Function* function : definitions_of(module)) {
    for (Instruction* instruction : all<Instruction>(*function))
      if (Value* expansion = expansion_of_long(*instruction)) replace(*instruction, expansion);
    split_long_conversions(*function);
  }
}

void narrow_long_integers(Function& function) {
  SmallVector<Instruction*> fitting;
  {
    LoopInfo loops{DominatorTree(function)};
    Evolution evolution(function, loops);
    for (Instruction& value : instructions(function)) {
      const bool may_carry = is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul}, value.getOpcode()) ||
                             (isa<PHINode>(value) && loops.isLoopHeader(value.getParent()));
      if (may_carry && value.getType()->isIntegerTy(64) &&
          evolution->getUnsignedRangeMax(evolution->getSCEV(&value)).isIntN(32))
        fitting.push_back(&value);
    }
  }
  for (Instruction* value : fitting) {
    IRBuilder<> builder(value->getParent(), *value->getInsertionPointAfterDef());
    Value* const low = builder.CreateTrunc(value, builder.getInt32Ty());
    value->replaceUsesWithIf(builder.CreateZExt(low, value->getType()),
                             [&](const Use& use) { return use.getUser() != low; });
  }
}

}  // namespace weft::compiler
