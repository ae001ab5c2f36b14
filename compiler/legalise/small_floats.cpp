#include "compiler/legalise/retyper.hpp"
#include "compiler/legalise/types.hpp"

namespace weft::compiler {
namespace {

class SmallFloatWidener final : public Retyper {
 public:
  explicit SmallFloatWidener(bool keep_half) : keep_half_(keep_half) {}

 private:
  SmallVector<Type*, 2> part_types(Type* type) const override {
    if (!type->is16bitFPTy() || (keep_half_ && type->isHalfTy())) return {};
    return {Type::getInt16Ty(type->getContext())};
  }

  Parts split_constant(Constant& constant) override {
    return {ConstantInt::get(constant.getContext(), cast<ConstantFP>(constant).getValue().bitcastToAPInt())};
  }

  static Value* convert(IRBuilderBase& builder, const Twine& name, Type* result, Value* value) {
    Module& module = *builder.GetInsertBlock()->getModule();
    return builder.CreateCall(module.getOrInsertFunction(name.str(), result, value->getType()), {value});
  }

  Value* widened(IRBuilderBase& builder, Value* value) {
    if (!changes(value->getType())) return value;
    return convert(builder, value->getType()->isHalfTy() ? "half_to_float" : "bfloat_to_float", builder.getFloatTy(),
                   builder.CreateZExt(part(value), builder.getInt32Ty()));
  }

  /// Rounds a float or a double to the 16-bit `type`, and returns its bits.
  static Value* narrowed(IRBuilderBase& builder, Value* value, const Type* type) {
    if (value->getType()->isDoubleTy()) value = convert(builder, "double_to_odd_float", builder.getFloatTy(), value);
    return builder.CreateTrunc(
        convert(builder, type->isHalfTy() ? "float_to_half" : "float_to_bfloat", builder.getInt32Ty(), value),
        builder.getInt16Ty());
  }

  Parts rewrite(IRBuilderBase& builder, Instruction& instruction) override {
    Type* const type = instruction.getType();
    if (isa<LoadInst, StoreInst>(instruction)) {
      Instruction* const copy = builder.Insert(instruction.clone());
      if (isa<LoadInst>(copy)) copy->mutateType(builder.getInt16Ty());
      copy->setOperand(0, part(instruction.getOperand(0)));
      return {copy};
    }
    if (isa<BitCastInst>(instruction))
      return {builder.CreateBitCast(part(instruction.getOperand(0)), changes(type) ? builder.getInt16Ty() : type)};

    Value* result = nullptr;
    if (isa<FPExtInst, FPTruncInst>(instruction)) {
      result = widened(builder, instruction.getOperand(0));
      if (!changes(type)) return {builder.CreateFPExt(result, type)};
    } else if (auto* call = dyn_cast<IntrinsicInst>(&instruction)) {
      const auto arguments = map_to_vector(call->args(), [&](Value* argument) { return widened(builder, argument); });
      result = builder.CreateIntrinsic(changes(type) ? builder.getFloatTy() : type, call->getIntrinsicID(), arguments);
    } else {
      Instruction* const copy = instruction.clone();
      for (Use& operand : copy->operands()) operand.set(widened(builder, operand));
      if (changes(type)) copy->mutateType(builder.getFloatTy());
      result = builder.Insert(copy);
    }
    return {changes(type) ? narrowed(builder, result, type) : result};
  }

  bool keep_half_;
};

bool is_half(const Value* value) { return value->getType()->getScalarType()->isHalfTy(); }

bool is_half_arithmetic(const Instruction& instruction) {
  return isa<BinaryOperator, UnaryOperator, FCmpInst, CastInst, IntrinsicInst>(instruction) &&
         !isa<BitCastInst>(instruction) && (is_half(&instruction) || any_of(instruction.operands(), is_half));
}

bool is_exact_everywhere(const Instruction& operation) {
  using namespace PatternMatch;
  return isa<UnaryOperator, FCmpInst, FPExtInst, FPTruncInst>(operation) || match(&operation, m_FAbs(m_Value())) ||
         (isa<BinaryOperator>(operation) && operation.getOpcode() != Instruction::FDiv);
}

}  // namespace

void widen_small_floats(Function& function, bool keep_half) { SmallFloatWidener(keep_half).run(function); }

bool computes_with_half(Module& module) {
  return any_of(module, [](Function& function) { return any_of(instructions(function), is_half_arithmetic); });
}

void widen_inexact_half_operations(Function& function) {
  for (Instruction* operation : all<Instruction>(function)) {
    if (!is_half_arithmetic(*operation)) continue;
    if (is_exact_everywhere(*operation)) continue;
    IRBuilder<> builder(operation);
    Type* const type = is_half(operation) ? builder.getFloatTy() : operation->getType();
    const auto widened = [&](Value* value) {
      return is_half(value) ? builder.CreateFPExt(value, builder.getFloatTy()) : value;
    };
    Value* result = nullptr;
    if (auto* call = dyn_cast<IntrinsicInst>(operation)) {
      result = builder.CreateIntrinsic(type, call->getIntrinsicID(), map_to_vector(call->args(), widened));
    } else {
      Instruction* const copy = operation->clone();
      for (Use& operand : copy->operands()) operand.set(widened(operand));
      copy->mutateType(type);
      result = builder.Insert(copy);
    }
    replace(*operation, is_half(operation) ? builder.CreateFPTrunc(result, operation->getType()) : result);
  }
}

}  // namespace weft::compiler
