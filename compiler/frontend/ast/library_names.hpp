// Looks up what Weft's headers declare.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Decl.h>

namespace weft::frontend {

/// Returns the declaration of this kind and name in a scope. Returns null if there is none, or if the scope is null.
template <class Kind> Kind* find_in(const clang::DeclContext* scope, llvm::StringRef name) {
  if (scope == nullptr) return nullptr;
  return scope->lookup(&scope->getParentASTContext().Idents.get(name)).find_first<Kind>();
}

inline const clang::NamespaceDecl* weft_namespace(const clang::ASTContext& context) {
  return find_in<clang::NamespaceDecl>(context.getTranslationUnitDecl(), "weft");
}

template <class Kind> Kind* find_in_detail(const clang::ASTContext& context, llvm::StringRef name) {
  return find_in<Kind>(find_in<clang::NamespaceDecl>(weft_namespace(context), "detail"), name);
}

}  // namespace weft::frontend
