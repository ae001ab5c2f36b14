#include "compiler/ir/kernel_module.hpp"

#include "compiler/ir/facts.hpp"
#include "compiler/ir/importer.hpp"

namespace weft::compiler {
namespace {

void add_after_callees(Function& function, SmallPtrSetImpl<Function*>& seen, SmallVectorImpl<Function*>& order) {
  if (function.isDeclaration() || !seen.insert(&function).second) return;
  for (const CallInst* call : all<CallInst>(function))
    if (Function* callee = callee_of(*call)) add_after_callees(*callee, seen, order);
  order.push_back(&function);
}

}  // namespace

ArrayRef<StringLiteral> names_of(Stage /*stage*/) {
  static constexpr StringLiteral names[] = {"source", "inlined", "portable", "structured", "machine"};
  return names;
}

Function& entry_of(Module& module) { return *module.getFunction(image::entry_symbol); }

SmallVector<Function*> definitions_of(Module& module) {
  SmallPtrSet<Function*, 8> seen;
  SmallVector<Function*> order;
  add_after_callees(entry_of(module), seen, order);
  return order;
}

std::unique_ptr<Module> clone_kernel(Module& kernel) {
  auto clone = std::make_unique<Module>("kernel", kernel.getContext());
  clone->setDataLayout(kernel.getDataLayout());
  clone->setTargetTriple(kernel.getTargetTriple());
  copy_facts(kernel, *clone);
  Importer importer(*clone);
  importer.keep_debug_records();
  Function& entry = importer.declare(entry_of(kernel));
  // Defining a function appends those that it calls, so this loop reaches them too.
  for (Function& function : *clone)
    if (importer.can_define(function)) importer.define(function);
  entry.setLinkage(GlobalValue::ExternalLinkage);
  return clone;
}

void drop_dead_branches(Function& function) {
  for (BasicBlock& block : function) ConstantFoldTerminator(&block);
  removeUnreachableBlocks(function);
}

std::uint32_t private_bytes(Module& module) {
  std::uint64_t bytes = 0;
  for (Function& function : module)
    for (const AllocaInst* variable : all<AllocaInst>(function))
      bytes = alignTo(bytes, variable->getAlign()) +
              variable->getAllocationSize(module.getDataLayout()).value_or(TypeSize::getZero());
  return std::min<std::uint64_t>(bytes, UINT32_MAX);
}

void unexpected(const Value& value) {
  std::string text;
  raw_string_ostream(text) << value;
  reportFatalInternalError("weft: cannot lower '" + Twine(text) + "', which is a bug in Weft");
}

}  // namespace weft::compiler
