#include "compiler/ir/importer.hpp"

#include "compiler/analysis/legality.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/heap_functions.hpp"
#include "compiler/ir/host_variables.hpp"

namespace weft::compiler {
namespace {

/// Whether the linker may replace the definition with one that behaves differently.
bool is_weak(const GlobalValue& value) { return GlobalValue::isInterposableLinkage(value.getLinkage()); }

GlobalValue* declare_weak(const GlobalAlias& source, Module& destination) {
  if (GlobalValue* known = destination.getNamedValue(source.getName())) return known;
  if (auto* type = dyn_cast<FunctionType>(source.getValueType()))
    return Function::Create(type, GlobalValue::ExternalWeakLinkage, source.getName(), destination);
  return new GlobalVariable(destination, source.getValueType(), true, GlobalValue::ExternalWeakLinkage, nullptr,
                            source.getName());
}

}  // namespace

Function& Importer::declare(Function& source) {
  WeakVH& known = copies_[&source];
  if (known) return *cast<Function>(known);

  StringRef name = GlobalValue::dropLLVMManglingEscape(source.getName());
  const bool has_body = !source.isDeclaration() && !is_weak(source) && !find_heap_function(name);
  Function* copy = has_body ? nullptr : destination_.getFunction(name);
  if (const std::optional<Builtin> builtin =
          name.starts_with("weft.") ? builtin_named(name.drop_front(5)) : std::nullopt) {
    copy = &compiler::declare(destination_, *builtin);
  } else if (copy == nullptr) {
    copy = Function::Create(remap(source.getFunctionType()), GlobalValue::ExternalLinkage, name, destination_);
    copy->setAttributes(source.getAttributes());
    if (has_body) sources_[copy] = &source;
    if (is_weak(source)) copy->setLinkage(GlobalValue::ExternalWeakLinkage);
  }
  known = copy;
  return *copy;
}

GlobalVariable& Importer::declare(GlobalVariable& source) {
  WeakVH& known = copies_[&source];
  if (known) return *cast<GlobalVariable>(known);

  const unsigned space = forget_spaces_ ? 0 : source.getAddressSpace();
  const bool has_value = source.hasInitializer() && !is_weak(source) &&
                         (source.isConstant() || space == shared_space || source.hasAttribute(thread_local_attribute));
  auto* copy = new GlobalVariable(destination_, source.getValueType(), source.isConstant(),
                                  has_value ? GlobalValue::InternalLinkage : GlobalValue::ExternalLinkage, nullptr,
                                  source.getName(), nullptr, GlobalValue::NotThreadLocal, space);
  copy->setAlignment(source.getAlign());
  copy->setUnnamedAddr(source.getUnnamedAddr());
  copy->setAttributes(source.getAttributes());
  if (has_value) {
    uninitialised_.emplace_back(copy, &source);
  } else if (is_weak(source) && source.isConstant()) {
    copy->setLinkage(GlobalValue::ExternalWeakLinkage);
  } else if (source.hasInitializer()) {
    copy->addAttribute(mutable_attribute);
  }
  variable_sources_[copy] = &source;
  known = copy;
  return *copy;
}

bool Importer::can_define(const Function& copy) const { return copy.isDeclaration() && sources_.count(&copy) != 0; }

void Importer::define(Function& copy) {
  Function& source = *sources_.lookup(&copy);
  cantFail(source.materialize());

  ValueToValueMapTy locals;
  for (auto [from, to] : zip(source.args(), copy.args())) locals[&from] = &to;
  for (const BasicBlock& block : source) locals[&block] = CloneBasicBlock(&block, locals, "", &copy, nullptr, false);
  {
    ValueMapper values = mapper(locals);
    for (Instruction& instruction : instructions(copy)) {
      // A shared DIAssignID would link the source's debug records to the copy.
      instruction.setMetadata(LLVMContext::MD_DIAssignID, nullptr);
      if (!keeps_debug_records_) instruction.dropDbgRecords();
      values.remapDbgRecordRange(&destination_, instruction.getDbgRecordRange());
      values.remapInstruction(instruction);
    }
    while (!uninitialised_.empty()) {
      const auto [variable, original] = uninitialised_.pop_back_val();
      variable->setInitializer(values.mapConstant(*original->getInitializer()));
    }
  }
  copy.setSubprogram(source.getSubprogram());
  copy.setLinkage(GlobalValue::InternalLinkage);
}

ValueMapper Importer::mapper(ValueToValueMapTy& locals) {
  return {locals, RF_NoModuleLevelChanges | RF_DoNotRemapAtoms, forget_spaces_ ? this : nullptr, this};
}

Value* Importer::materialize(Value* value) {
  if (auto* alias = dyn_cast<GlobalAlias>(value)) {
    if (is_weak(*alias)) return declare_weak(*alias, destination_);
    value = alias->getAliaseeObject();
  }
  if (auto* function = dyn_cast<Function>(value)) return &declare(*function);
  if (auto* variable = dyn_cast<GlobalVariable>(value)) return &declare(*variable);
  // The host's loader picks the body of such a function, so a kernel sees none.
  if (auto* chosen = dyn_cast<GlobalIFunc>(value)) {
    Value* const copy =
        destination_.getOrInsertFunction(chosen->getName(), cast<FunctionType>(chosen->getValueType())).getCallee();
    cast<Function>(copy)->addFnAttr(chosen_at_load_attribute);
    return copy;
  }
  return nullptr;
}

Type* Importer::remapType(Type* type) {
  return type->isPointerTy() ? PointerType::getUnqual(type->getContext()) : type;
}

FunctionType* Importer::remap(FunctionType* type) {
  if (!forget_spaces_) return type;
  const auto parameters = map_to_vector(type->params(), [&](Type* parameter) { return remapType(parameter); });
  return FunctionType::get(remapType(type->getReturnType()), parameters, type->isVarArg());
}

}  // namespace weft::compiler
