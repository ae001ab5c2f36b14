#include "compiler/frontend/extern_templates.hpp"

#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/Sema/Sema.h>
#include <llvm/Support/SaveAndRestore.h>

namespace weft::frontend {
namespace {

using namespace clang;

bool is_extern_template(const auto& declaration) {
  return declaration.getTemplateSpecializationKind() == TSK_ExplicitInstantiationDeclaration;
}

/// Follows calls, constructors, destructors and the initialisers of constants.
class Instantiator final : public DynamicRecursiveASTVisitor {
 public:
  explicit Instantiator(Sema& sema) : sema_(sema) { ShouldVisitImplicitCode = true; }

  void run(ArrayRef<FunctionDecl*> entries) {
    for (FunctionDecl* entry : entries) reach(entry);
    for (std::size_t next = 0; next < reached_.size(); ++next) {
      if (auto* function = dyn_cast<FunctionDecl>(reached_[next])) follow(*function);
      if (auto* variable = dyn_cast<VarDecl>(reached_[next])) follow(*variable);
      if (auto* record = dyn_cast<CXXRecordDecl>(reached_[next])) follow(*record);
    }
  }

  bool VisitDeclRefExpr(DeclRefExpr* use) override { return use->isNonOdrUse() != NOUR_None || reach(use->getDecl()); }
  bool VisitMemberExpr(MemberExpr* use) override {
    return use->isNonOdrUse() != NOUR_None || reach(use->getMemberDecl());
  }
  bool VisitCXXConstructExpr(CXXConstructExpr* call) override { return reach(call->getConstructor()); }
  bool VisitCXXInheritedCtorInitExpr(CXXInheritedCtorInitExpr* call) override { return reach(call->getConstructor()); }
  bool VisitExpr(Expr* value) override { return !value->isPRValue() || reach_class_of(value->getType()); }
  /// A kernel never builds the exception, and messages would bring in most of std::string.
  bool TraverseCXXThrowExpr(CXXThrowExpr* /*thrown*/) override { return true; }

 private:
  /// Gives true, which lets the traversal go on.
  bool reach(Decl* declaration) {
    if (isa_and_present<FunctionDecl, VarDecl, CXXRecordDecl>(declaration) && !declaration->isTemplated())
      reached_.insert(declaration->getCanonicalDecl());
    return true;
  }

  bool reach_class_of(QualType type) {
    return type.isNull() || reach(type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl());
  }

  void follow(FunctionDecl& function) {
    const FunctionDecl* const pattern =
        is_extern_template(function) ? function.getTemplateInstantiationPattern() : nullptr;
    if (pattern != nullptr && pattern->isDefined() && function.getMostRecentDecl()->isUsed(false)) {
      function.setTemplateSpecializationKind(TSK_ImplicitInstantiation);
      if (!function.isDefined())
        sema_.InstantiateFunctionDefinition(function.getPointOfInstantiation(), &function, true);
    }
    FunctionDecl* const definition = function.getDefinition();
    if (definition == nullptr) return;
    if (auto* constructor = dyn_cast<CXXConstructorDecl>(definition))
      for (const CXXCtorInitializer* member : constructor->inits()) TraverseStmt(member->getInit());
    TraverseStmt(definition->getBody());
  }

  void follow(VarDecl& variable) {
    if (!variable.hasGlobalStorage() || !variable.getType().isConstant(sema_.getASTContext())) return;
    VarDecl* const pattern = is_extern_template(variable) ? variable.getTemplateInstantiationPattern() : nullptr;
    if (pattern != nullptr && pattern->getDefinition() != nullptr) {
      for (VarDecl* each : variable.redecls()) each->setTemplateSpecializationKind(TSK_ImplicitInstantiation);
      sema_.InstantiateVariableDefinition(variable.getPointOfInstantiation(), &variable, true);
    }
    if (VarDecl* const initialised = variable.getInitializingDeclaration()) TraverseStmt(initialised->getInit());
  }

  /// An object of the class is made, so its destructor and its virtual functions may run.
  void follow(CXXRecordDecl& declared) {
    CXXRecordDecl* const record = declared.getDefinition();
    if (record == nullptr || (record->hasTrivialDestructor() && !record->isDynamicClass())) return;
    // The standard library's extern templates with virtual functions are streams and facets, which no kernel can use.
    if (record->isDynamicClass() && is_extern_template(*record) && !record->isInStdNamespace()) {
      record->setTemplateSpecializationKind(TSK_ImplicitInstantiation);
      sema_.MarkVirtualMembersReferenced(record->getLocation(), record);
      sema_.PerformPendingInstantiations();
    }
    for (CXXMethodDecl* method : record->methods())
      if (method->isVirtual() || isa<CXXDestructorDecl>(method)) reach(method);
    for (const CXXBaseSpecifier& base : record->bases()) reach_class_of(base.getType());
    for (const FieldDecl* member : record->fields()) reach_class_of(member->getType());
  }

  Sema& sema_;
  llvm::SetVector<Decl*> reached_;
};

}  // namespace

void instantiate_extern_templates(Sema& sema, ArrayRef<FunctionDecl*> entries) {
  // Sema has left the file's scope, which it needs to declare a built-in function on first use.
  const llvm::SaveAndRestore scope(sema.TUScope, sema.getCurScope());
  Instantiator(sema).run(entries);
}

}  // namespace weft::frontend
