#include "compiler/frontend/ast/contraction_pragmas.hpp"

#include "compiler/frontend/ast/annotations.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/SourceManager.h>

namespace weft::frontend {
namespace {

using namespace clang;

/// A visitor that stops at the first statement under a pragma that restricts floating-point contraction.
class PragmaFinder final : public DynamicRecursiveASTVisitor {
 public:
  bool VisitCompoundStmt(CompoundStmt* block) override { return !is_limit(block->getStoredFPFeaturesOrDefault()); }
  bool VisitBinaryOperator(BinaryOperator* operation) override { return !is_limit(operation->getFPFeatures()); }
  bool VisitCallExpr(CallExpr* call) override { return !is_limit(call->getFPFeatures()); }

 private:
  static bool is_limit(FPOptionsOverride pragmas) {
    return pragmas.hasFPContractModeOverride() && pragmas.getFPContractModeOverride() != LangOptions::FPM_Fast;
  }
};

std::string keys_of(const FunctionDecl& function) {
  if (function.hasAttr<NoDebugAttr>()) return body_key();
  const SourceManager& sources = function.getASTContext().getSourceManager();
  const SourceLocation start = function.getBody()->getBeginLoc();
  std::string keys;
  // A body that a macro makes has its line from the macro's use or from its argument.
  for (const SourceLocation location : {start, sources.getFileLoc(start)})
    if (const PresumedLoc place = sources.getPresumedLoc(location); place.isValid())
      keys += body_key(place.getFilename(), place.getLine());
  return keys;
}

}  // namespace

void ContractionPragmas::inspect(FunctionDecl& function) {
  if (PragmaFinder().TraverseStmt(function.getBody())) return;
  if (const std::string keys = keys_of(function); !StringRef(keys_).contains(keys)) keys_ += keys;
}

void ContractionPragmas::annotate(FunctionDecl& entry) const {
  if (!entry.isDefined()) return;
  ASTContext& context = entry.getASTContext();
  const std::string keys =
      context.getLangOpts().getDefaultFPContractMode() == LangOptions::FPM_Off ? keys_of(entry) : keys_;
  if (keys.empty()) return;
  entry.getDefinition()->getParamDecl(0)->addAttr(
      AnnotateAttr::CreateImplicit(context, contraction_annotation.str() + keys, nullptr, 0));
}

}  // namespace weft::frontend
