#include "compiler/link/program/symbols.hpp"

#include <llvm/IR/Mangler.h>

namespace weft::compiler {

void for_each_reference(GlobalValue& user, function_ref<void(GlobalValue&)> visit) {
  SetVector<Constant*> constants;
  const auto add_operands = [&](User& each) {
    for (Value* operand : each.operand_values())
      if (isa_and_present<Constant>(operand) && !isa<ConstantData>(operand)) constants.insert(cast<Constant>(operand));
  };
  add_operands(user);
  if (auto* function = dyn_cast<Function>(&user))
    for (Instruction& instruction : instructions(*function)) add_operands(instruction);
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows during the loop
  for (std::size_t next = 0; next < constants.size(); ++next) {
    if (auto* global = dyn_cast<GlobalValue>(constants[next])) {
      visit(*global);
    } else {
      add_operands(*constants[next]);
    }
  }
}

std::string linker_name(StringRef name, const Module& host) {
  SmallString<128> mangled;
  Mangler::getNameWithPrefix(mangled, name, host.getDataLayout());
  return mangled.str().str();
}

GlobalValue& declare_like(GlobalValue& like) {
  Module& host = *like.getParent();
  if (auto* type = dyn_cast<FunctionType>(like.getValueType()))
    return *Function::Create(type, GlobalValue::ExternalLinkage, "", host);
  const auto* const variable = dyn_cast_if_present<GlobalVariable>(like.getAliaseeObject());
  return *new GlobalVariable(host, like.getValueType(), variable != nullptr && variable->isConstant(),
                             GlobalValue::ExternalLinkage, nullptr, "", nullptr, like.getThreadLocalMode(),
                             like.getAddressSpace());
}

}  // namespace weft::compiler
