#include "compiler/structure/retyper.hpp"
#include "compiler/structure/types.hpp"

namespace weft::compiler {
namespace {

class SmallFloatWidener final : public Retyper {
  SmallVector<Type*, 2> part_types(Type* type) const override {
    if (!type->is16bitFPTy()) return {};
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

  /// Takes a float or a double.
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
    if (isa<BitCastInst>(instruction)) return {part(instruction.getOperand(0))};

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
};

}  // namespace

void widen_small_floats(Function& function) { SmallFloatWidener().run(function); }

}  // namespace weft::compiler
