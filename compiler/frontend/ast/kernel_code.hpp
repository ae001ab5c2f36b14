// Finds the declarations that a file's kernels reach.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>

namespace clang {
class Decl;
class FunctionDecl;
}  // namespace clang

namespace weft::frontend {

/// Follows calls, constructors, destructors and the initialisers of constants. It gives `visit` each function, constant
/// and class once, before it looks inside, so `visit` may supply the definition.
void visit_kernel_code(llvm::ArrayRef<clang::FunctionDecl*> entries, llvm::function_ref<void(clang::Decl&)> visit);

}  // namespace weft::frontend
