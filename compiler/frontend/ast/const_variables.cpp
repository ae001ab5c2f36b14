#include "compiler/frontend/ast/const_variables.hpp"

#include "compiler/frontend/ast/annotations.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Decl.h>
#include <clang/AST/DeclFriend.h>

namespace weft::frontend {
namespace {

using namespace clang;

bool needs_annotation(const VarDecl& variable) {
  if (variable.getStorageDuration() != SD_Static || variable.isConstexpr() || variable.isInvalidDecl() ||
      variable.isTemplated() || !variable.hasInit())
    return false;
  const ASTContext& context = variable.getASTContext();
  QualType type = variable.getType();
  return !context.getBaseElementType(type).isVolatileQualified() && type.isConstantStorage(context, true, true) &&
         (!variable.hasConstantInitialization() || type.isDestructedType() != QualType::DK_none);
}

}  // namespace

void annotate_const_variables(Decl& declaration) {
  if (auto* variable = dyn_cast<VarDecl>(&declaration); variable != nullptr && needs_annotation(*variable))
    variable->addAttr(AnnotateAttr::CreateImplicit(variable->getASTContext(), const_annotation, nullptr, 0));
  if (const auto* befriended = dyn_cast<FriendDecl>(&declaration))
    if (auto* function = dyn_cast_if_present<FunctionDecl>(befriended->getFriendDecl()))
      annotate_const_variables(*function);
  if (const auto* scope = dyn_cast<DeclContext>(&declaration); scope != nullptr && !scope->isDependentContext())
    for (Decl* member : scope->noload_decls()) annotate_const_variables(*member);
}

}  // namespace weft::frontend
