#include "compiler/frontend/ast/kernel_code.hpp"

#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/SetVector.h>

namespace weft::frontend {
namespace {

using namespace clang;

class Walker final : public DynamicRecursiveASTVisitor {
 public:
  explicit Walker(llvm::function_ref<void(Decl&)> visit) : visit_(visit) { ShouldVisitImplicitCode = true; }

  void run(ArrayRef<FunctionDecl*> entries) {
    for (FunctionDecl* entry : entries) reach(entry);
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows during the loop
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
  /// Queues the declaration. It always returns true, so that the traversal continues.
  bool reach(Decl* declaration) {
    if (isa_and_present<FunctionDecl, VarDecl, CXXRecordDecl>(declaration) && !declaration->isTemplated())
      reached_.insert(declaration->getCanonicalDecl());
    return true;
  }

  bool reach_class_of(QualType type) {
    return type.isNull() || reach(type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl());
  }

  void follow(FunctionDecl& function) {
    visit_(function);
    FunctionDecl* const definition = function.getDefinition();
    if (definition == nullptr) return;
    if (auto* constructor = dyn_cast<CXXConstructorDecl>(definition))
      for (const CXXCtorInitializer* member : constructor->inits()) TraverseStmt(member->getInit());
    TraverseStmt(definition->getBody());
  }

  void follow(VarDecl& variable) {
    if (!variable.hasGlobalStorage() || !variable.getType().isConstant(variable.getASTContext())) return;
    visit_(variable);
    if (VarDecl* const initialised = variable.getInitializingDeclaration()) TraverseStmt(initialised->getInit());
  }

  /// Queues the destructor and virtual functions of a class of which an object is created.
  void follow(CXXRecordDecl& declared) {
    CXXRecordDecl* const record = declared.getDefinition();
    if (record == nullptr || (record->hasTrivialDestructor() && !record->isDynamicClass())) return;
    visit_(*record);
    for (CXXMethodDecl* method : record->methods())
      if (method->isVirtual() || isa<CXXDestructorDecl>(method)) reach(method);
    for (const CXXBaseSpecifier& base : record->bases()) reach_class_of(base.getType());
    for (const FieldDecl* member : record->fields()) reach_class_of(member->getType());
  }

  llvm::function_ref<void(Decl&)> visit_;
  llvm::SetVector<Decl*> reached_;
};

}  // namespace

void visit_kernel_code(ArrayRef<FunctionDecl*> entries, llvm::function_ref<void(Decl&)> visit) {
  Walker(visit).run(entries);
}

}  // namespace weft::frontend
