#include "compiler/legalise/floats_as_bits.hpp"

#include "compiler/legalise/retyper.hpp"
#include "compiler/legalise/signatures.hpp"

namespace weft::compiler {
namespace {

class BitKeeper final : public Retyper, public Convention {
 public:
  explicit BitKeeper(FloatTypes types) : types_(types) {}

  Type* mapped(Type* type) const {
    if (!contains_type(type, types_)) return type;
    if (types_(type)) return bits_type(type);
    const auto members = map_to_vector(type->subtypes(), [&](Type* member) { return mapped(member); });
    if (auto* vector = dyn_cast<VectorType>(type)) return VectorType::get(members[0], vector);
    if (type->isArrayTy()) return ArrayType::get(members[0], type->getArrayNumElements());
    if (type->isFunctionTy())
      return FunctionType::get(members[0], ArrayRef(members).drop_front(), type->isFunctionVarArg());
    return StructType::get(type->getContext(), members, cast<StructType>(type)->isPacked());
  }

  Constant* mapped(Constant* constant) const {
    Type* const type = mapped(constant->getType());
    if (type == constant->getType()) return constant;
    if (isa<UndefValue>(constant)) return UndefValue::get(type);
    if (constant->isNullValue()) return Constant::getNullValue(type);
    if (const auto* real = dyn_cast<ConstantFP>(constant))
      return ConstantInt::get(type, real->getValue().bitcastToAPInt().zext(type->getScalarSizeInBits()));
    SmallVector<Constant*> members;
    while (Constant* member = constant->getAggregateElement(members.size())) members.push_back(mapped(member));
    if (auto* array = dyn_cast<ArrayType>(type)) return ConstantArray::get(array, members);
    return type->isVectorTy() ? ConstantVector::get(members) : ConstantStruct::get(cast<StructType>(type), members);
  }

 private:
  FunctionType* type_for(FunctionType* old) const override { return cast<FunctionType>(mapped(old)); }

  Values receive(IRBuilderBase& builder, Function& function, FunctionType* old) const override {
    Values arguments;
    for (auto [parameter, type] : zip(function.args(), old->params()))
      arguments.push_back(reinterpret_float(builder, &parameter, type));
    return arguments;
  }

  Value* give(IRBuilderBase& builder, Function& function, Value* result) const override {
    return reinterpret_float(builder, result, function.getReturnType());
  }

  Value* call(IRBuilderBase& builder, Function& function, CallInst& old) const override {
    Values arguments;
    for (Value* argument : old.args())
      arguments.push_back(reinterpret_float(builder, argument, mapped(argument->getType())));
    return reinterpret_float(builder, call_like(builder, function, arguments, old), old.getType());
  }

  SmallVector<Type*, 2> part_types(Type* type) const override {
    if (!contains_type(type, types_)) return {};
    return {mapped(type)};
  }

  Parts split_constant(Constant& constant) override { return {mapped(&constant)}; }

  /// Converts between the integers that hold a value and those of its exact width, which differ for x87.
  static Value* resized(IRBuilderBase& builder, Value* bits, const Type* real, unsigned width) {
    return real->getScalarType()->isX86_FP80Ty()
               ? builder.CreateZExtOrTrunc(bits, bits->getType()->getWithNewBitWidth(width))
               : bits;
  }

  Parts rewrite(IRBuilderBase& builder, Instruction& instruction) override {
    Type *const old_type = instruction.getType(), *const type = mapped(old_type);
    if (isa<BitCastInst>(instruction)) {
      Value* const from = instruction.getOperand(0);
      Type* const exact = type == old_type ? type : type->getWithNewBitWidth(old_type->getScalarSizeInBits());
      return {resized(builder, builder.CreateBitCast(resized(builder, part(from), from->getType(), 80), exact),
                      old_type, 128)};
    }
    Instruction* const copy = builder.Insert(instruction.clone());
    for (Use& operand : copy->operands()) operand.set(part(operand));
    copy->mutateType(type);
    if (auto* call = dyn_cast<CallInst>(copy)) {
      call->mutateFunctionType(type_for(call->getFunctionType()));
      call->setAttributes(AttributeList::get(call->getContext(), call->getAttributes().getFnAttrs(), {}, {}));
      call->dropPoisonGeneratingFlags();
    }
    // The padding in memory may hold anything.
    return {resized(builder, resized(builder, copy, old_type, 80), old_type, 128)};
  }

  FloatTypes types_;
};

}  // namespace

bool contains_type(const Type* type, FloatTypes types) {
  return types(type) || any_of(type->subtypes(), [&](const Type* member) { return contains_type(member, types); });
}

bool computes_with(Module& module, FloatTypes types) {
  const auto has_type = [&](const Value* value) { return contains_type(value->getType(), types); };
  return any_of(module, [&](Function& function) {
    return any_of(instructions(function), [&](const Instruction& instruction) {
      return has_type(&instruction) || any_of(instruction.operand_values(), has_type);
    });
  });
}

void keep_as_bits(Module& module, FloatTypes types) {
  BitKeeper keeper(types);
  change_signatures(module, keeper);
  for (GlobalVariable& variable : module.globals())
    if (variable.hasInitializer()) variable.replaceInitializer(keeper.mapped(variable.getInitializer()));
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    keeper.run(function);
    for (AllocaInst* variable : all<AllocaInst>(function))
      variable->setAllocatedType(keeper.mapped(variable->getAllocatedType()));
    for (GetElementPtrInst* address : all<GetElementPtrInst>(function)) {
      address->setSourceElementType(keeper.mapped(address->getSourceElementType()));
      address->setResultElementType(keeper.mapped(address->getResultElementType()));
    }
  }
}

Value* reinterpret_float(IRBuilderBase& builder, Value* value, Type* type) {
  if (value->getType() == type) return value;
  if (type->isFloatingPointTy())
    return builder.CreateBitCast(builder.CreateTrunc(value, builder.getIntNTy(type->getScalarSizeInBits())), type);
  return builder.CreateZExt(builder.CreateBitCast(value, builder.getIntNTy(value->getType()->getScalarSizeInBits())),
                            type);
}

IntegerType* bits_type(const Type* type) {
  return Type::getIntNTy(type->getContext(), type->getScalarSizeInBits() > 64 ? 128 : 64);
}

}  // namespace weft::compiler
