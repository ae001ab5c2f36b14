#include "compiler/plugin/const_variables.hpp"

#include "compiler/frontend/ast/annotations.hpp"
#include "compiler/ir/host_variables.hpp"

namespace weft::compiler {

bool record_const_variables(Module& host) {
  GlobalVariable* const list = host.getNamedGlobal("llvm.global.annotations");
  if (list == nullptr) return false;
  SmallVector<Constant*> kept;
  SetVector<GlobalVariable*> texts;
  for (Value* operand : list->getInitializer()->operand_values()) {
    auto* const entry = cast<Constant>(operand);
    if (constant_string(entry->getOperand(1)) != frontend::const_annotation) {
      kept.push_back(entry);
      continue;
    }
    if (auto* variable = dyn_cast<GlobalVariable>(entry->getOperand(0))) variable->addAttribute(const_attribute);
    // The annotation's text, and the name of its file.
    for (const unsigned field : {1, 2}) texts.insert(cast<GlobalVariable>(entry->getOperand(field)));
  }
  if (texts.empty()) return false;
  if (kept.empty()) {
    list->eraseFromParent();
  } else {
    list->replaceInitializer(ConstantArray::get(ArrayType::get(kept.front()->getType(), kept.size()), kept));
  }
  for (GlobalVariable* text : texts) {
    text->removeDeadConstantUsers();
    if (text->use_empty()) text->eraseFromParent();
  }
  return true;
}

}  // namespace weft::compiler
