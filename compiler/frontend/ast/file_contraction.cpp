#include "compiler/frontend/ast/file_contraction.hpp"

#include "compiler/frontend/ast/contraction_pragmas.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Sema/Sema.h>
#include <llvm/ADT/StringExtras.h>

namespace weft::frontend {
namespace {

using namespace clang;

/// A template has the same `body_key` as its instances, so they need no visit.
class FunctionFinder final : public DynamicRecursiveASTVisitor {
 public:
  bool VisitFunctionDecl(FunctionDecl* function) override {
    if (function->doesThisDeclarationHaveABody()) pragmas.inspect(*function);
    return true;
  }
  bool VisitLambdaExpr(LambdaExpr* lambda) override { return VisitFunctionDecl(lambda->getCallOperator()); }

  ContractionPragmas pragmas;
};

}  // namespace

void note_file_contraction(Sema& sema) {
  ASTContext& context = sema.getASTContext();
  FunctionFinder finder;
  if (context.getLangOpts().getDefaultFPContractMode() != LangOptions::FPM_Off) {
    if (sema.FpPragmaStack.CurrentPragmaLocation.isValid()) finder.TraverseAST(context);
    if (finder.pragmas.keys().empty()) return;
  }
  const std::string comment = contraction_comment.str() + llvm::toHex(finder.pragmas.keys()) + "*/";
  auto* const text =
      clang::StringLiteral::Create(context, comment, StringLiteralKind::Ordinary, false,
                                   context.getStringLiteralArrayType(context.CharTy, comment.size()), SourceLocation());
  sema.getASTConsumer().HandleTopLevelDecl(
      DeclGroupRef(FileScopeAsmDecl::Create(context, context.getTranslationUnitDecl(), text, {}, {})));
}

}  // namespace weft::frontend
