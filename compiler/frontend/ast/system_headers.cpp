#include "compiler/frontend/ast/system_headers.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringExtras.h>

namespace weft::frontend {

using namespace clang;

void SystemHeaders::inspect(const FunctionDecl& function) {
  const FunctionDecl* const definition = function.getDefinition();
  if (definition == nullptr) return;
  const SourceManager& sources = function.getASTContext().getSourceManager();
  const SourceLocation location = sources.getExpansionLoc(definition->getLocation());
  if (const PresumedLoc place = sources.getPresumedLoc(location); place.isValid() && sources.isInSystemHeader(location))
    paths_.insert(place.getFilename());
}

void SystemHeaders::annotate(FunctionDecl& entry) const {
  if (!entry.isDefined() || paths_.empty()) return;
  entry.getDefinition()->getParamDecl(0)->addAttr(AnnotateAttr::CreateImplicit(
      entry.getASTContext(), system_headers_annotation.str() + "\n" + llvm::join(paths_, "\n") + "\n", nullptr, 0));
}

}  // namespace weft::frontend
