#include "compiler/ir/objects.hpp"

#include "compiler/ir/builtins.hpp"

#include <llvm/IR/ReplaceConstant.h>

namespace weft::compiler {
namespace {

constexpr StringLiteral kind_attribute = "weft.object", holder_attribute = "weft.holder",
                        offset_attribute = "weft.offset", chosen_attribute = "weft.chosen_by_range";

/// In the order of `ObjectKind`.
constexpr StringLiteral kind_names[] = {"variable",  "shared",    "dynamic_shared", "subgroup_arrays",
                                        "constants", "arguments", "context",        "binding"};

StringRef name_of(ObjectKind kind) { return kind_names[static_cast<int>(kind)]; }

ObjectKind kind_in(const GlobalVariable& object, StringRef attribute) {
  return static_cast<ObjectKind>(find(kind_names, object.getAttribute(attribute).getValueAsString()) - kind_names);
}

GlobalVariable& declare_object(Module& module, const std::string& symbol, ObjectKind kind) {
  if (GlobalVariable* existing = module.getNamedGlobal(symbol)) return *existing;
  auto& object = *new GlobalVariable(module, ArrayType::get(Type::getInt8Ty(module.getContext()), 0), false,
                                     GlobalValue::ExternalLinkage, nullptr, symbol, nullptr,
                                     GlobalValue::NotThreadLocal, is_shared(kind) ? shared_space : generic_space);
  object.addAttribute(kind_attribute, name_of(kind));
  return object;
}

}  // namespace

ObjectKind kind_of(const Value& object) {
  if (isa<AllocaInst>(object)) return ObjectKind::variable;
  if (isa<Argument>(object)) return ObjectKind::arguments;
  if (builtin_of(object) == Builtin::context) return ObjectKind::context;
  const auto& global = cast<GlobalVariable>(object);
  if (global.hasAttribute(kind_attribute)) return kind_in(global, kind_attribute);
  if (global.getAddressSpace() != shared_space) return ObjectKind::constants;
  return global.isDeclaration() ? ObjectKind::dynamic_shared : ObjectKind::shared;
}

GlobalVariable& object_of(Module& module, ObjectKind kind) {
  return declare_object(module, ("weft.object." + name_of(kind)).str(), kind);
}

GlobalVariable& binding_for(Module& module, BindingSource source) {
  GlobalVariable& binding = declare_object(
      module, formatv("weft.binding.{0}.{1}", name_of(source.holder), source.offset), ObjectKind::binding);
  binding.addAttribute(holder_attribute, name_of(source.holder));
  binding.addAttribute(offset_attribute, utostr(source.offset));
  return binding;
}

BindingSource source_of(const Value& binding) {
  const auto& global = cast<GlobalVariable>(binding);
  BindingSource source{kind_in(global, holder_attribute), 0};
  to_integer(global.getAttribute(offset_attribute).getValueAsString(), source.offset, 10);
  return source;
}

void choose_by_range(Value& binding) { cast<GlobalVariable>(binding).addAttribute(chosen_attribute); }

bool is_chosen_by_range(const Value& binding) { return cast<GlobalVariable>(binding).hasAttribute(chosen_attribute); }

std::uint64_t size_of_object(const Value& object) {
  if (const auto* variable = dyn_cast<AllocaInst>(&object))
    return *variable->getAllocationSize(variable->getDataLayout());
  const auto& variable = cast<GlobalVariable>(object);
  return variable.getDataLayout().getTypeAllocSize(variable.getValueType());
}

bool loads_matrix(const Instruction& access) { return builtin_of(access) == Builtin::load_matrix; }

Use* address_of(Instruction& access) {
  if (isa<StoreInst>(access)) return &access.getOperandUse(1);
  return isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(access) || loads_matrix(access) ? &access.getOperandUse(0)
                                                                                         : nullptr;
}

Type* accessed_type(const Instruction& access) {
  if (loads_matrix(access)) return FixedVectorType::get(Type::getInt32Ty(access.getContext()), 4);
  return isa<LoadInst, StoreInst>(access) ? getLoadStoreType(&access) : access.getOperand(1)->getType();
}

Align alignment_of(const Instruction& access) {
  return isa<LoadInst, StoreInst>(access) ? getLoadStoreAlignment(&access)
                                          : Align(accessed_type(access)->getPrimitiveSizeInBits() / 8);
}

Location location_of(const Instruction& access) {
  Value* const address = address_of(const_cast<Instruction&>(access))->get();
  if (auto* step = dyn_cast<GEPOperator>(address)) return {step->getPointerOperand(), step->getOperand(1)};
  if (Operator::getOpcode(address) == Instruction::IntToPtr) return {nullptr, cast<User>(address)->getOperand(0)};
  return {isa<AllocaInst, GlobalVariable>(address) ? address : nullptr,
          ConstantInt::get(Type::getInt64Ty(access.getContext()), 0)};
}

Value* create_address(IRBuilderBase& builder, Location location) {
  const bool is_large = location.object == nullptr || kind_of(*location.object) == ObjectKind::binding;
  Value* const offset = builder.CreateZExtOrTrunc(location.offset, builder.getIntNTy(is_large ? 64 : 32));
  if (location.object == nullptr) return builder.Insert(new IntToPtrInst(offset, builder.getPtrTy()));
  return builder.Insert(GetElementPtrInst::Create(builder.getInt8Ty(), location.object, {offset}));
}

void restore_addresses(Function& function) {
  for (Instruction* access : all<Instruction>(function)) {
    Use* const address = address_of(*access);
    if (address == nullptr) continue;
    auto* const old = dyn_cast<Instruction>(address->get());
    IRBuilder<> builder(access);
    address->set(create_address(builder, location_of(*access)));
    if (old != nullptr && old->use_empty()) old->eraseFromParent();
  }
}

void expand_constant_expressions(Function& function) {
  SmallVector<Constant*> expressions;
  for (const Instruction& instruction : instructions(function))
    for (Value* operand : instruction.operands())
      if (auto* expression = dyn_cast<ConstantExpr>(operand)) expressions.push_back(expression);
  SetVector<Constant*> nested(expressions.begin(), expressions.end());
  for (std::size_t i = 0; i < nested.size(); ++i)
    for (Value* operand : nested[i]->operands())
      if (auto* expression = dyn_cast<ConstantExpr>(operand)) nested.insert(expression);
  convertUsersOfConstantsToInstructions(nested.getArrayRef(), &function, false, true);
}

}  // namespace weft::compiler
