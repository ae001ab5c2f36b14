// Gives kernels the code that `extern template` would leave to another file.
#pragma once

#include <llvm/ADT/ArrayRef.h>

namespace clang {
class FunctionDecl;
class Sema;
}  // namespace clang

namespace weft::frontend {

/// Turns each explicit instantiation declaration that the `entries` reach into an implicit instantiation.
///
///   source:  extern template struct interval<int>;       // and a kernel calls interval<int>::width()
///   before:  declare i32 @"interval<int>::width"(ptr)
///   after:   define linkonce_odr i32 @"interval<int>::width"(ptr) { ... }
///
/// What only the host uses stays external, and so does a template whose definition the file lacks.
void instantiate_extern_templates(clang::Sema& sema, llvm::ArrayRef<clang::FunctionDecl*> entries);

}  // namespace weft::frontend
