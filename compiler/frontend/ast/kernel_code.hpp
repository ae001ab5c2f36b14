// Finds the declarations that a file's kernels reach.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>

namespace clang {
class Decl;
class FunctionDecl;
}  // namespace clang

namespace weft::frontend {

/// Calls `visit` once for each function, constant and class that the entries reach through calls, constructors,
/// destructors and constants' initialisers. Each is visited before its definition is read, so `visit` may supply the
/// definition.
void visit_kernel_code(llvm::ArrayRef<clang::FunctionDecl*> entries, llvm::function_ref<void(clang::Decl&)> visit);

}  // namespace weft::frontend
