#include "compiler/frontend/ast/extern_templates.hpp"

#include <clang/Sema/Sema.h>
#include <llvm/Support/SaveAndRestore.h>

namespace weft::frontend {
namespace {

using namespace clang;

bool is_extern_template(const auto* declaration) {
  return declaration != nullptr && declaration->getTemplateSpecializationKind() == TSK_ExplicitInstantiationDeclaration;
}

void instantiate(Sema& sema, FunctionDecl& function) {
  const FunctionDecl* const pattern = function.getTemplateInstantiationPattern();
  if (pattern == nullptr || !pattern->isDefined() || !function.getMostRecentDecl()->isUsed(false)) return;
  function.setTemplateSpecializationKind(TSK_ImplicitInstantiation);
  if (!function.isDefined()) sema.InstantiateFunctionDefinition(function.getPointOfInstantiation(), &function, true);
}

void instantiate(Sema& sema, VarDecl& variable) {
  VarDecl* const pattern = variable.getTemplateInstantiationPattern();
  if (pattern == nullptr || pattern->getDefinition() == nullptr) return;
  for (VarDecl* each : variable.redecls()) each->setTemplateSpecializationKind(TSK_ImplicitInstantiation);
  sema.InstantiateVariableDefinition(variable.getPointOfInstantiation(), &variable, true);
}

void instantiate(Sema& sema, CXXRecordDecl& record) {
  // The standard library's extern templates with virtual functions are streams and facets, which no kernel can use.
  if (!record.isDynamicClass() || record.isInStdNamespace()) return;
  record.setTemplateSpecializationKind(TSK_ImplicitInstantiation);
  sema.MarkVirtualMembersReferenced(record.getLocation(), &record);
  sema.PerformPendingInstantiations();
}

}  // namespace

void instantiate_if_extern(Sema& sema, Decl& declaration) {
  // Sema has left the file's scope, which it needs to declare a built-in function on first use.
  const llvm::SaveAndRestore scope(sema.TUScope, sema.getCurScope());
  if (auto* function = dyn_cast<FunctionDecl>(&declaration); is_extern_template(function)) instantiate(sema, *function);
  if (auto* variable = dyn_cast<VarDecl>(&declaration); is_extern_template(variable)) instantiate(sema, *variable);
  if (auto* record = dyn_cast<CXXRecordDecl>(&declaration); is_extern_template(record)) instantiate(sema, *record);
}

}  // namespace weft::frontend
