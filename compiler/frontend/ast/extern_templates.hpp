// Gives kernels the code that `extern template` would leave to another file.
#pragma once

namespace clang {
class Decl;
class Sema;
}  // namespace clang

namespace weft::frontend {

/// Turns an explicit instantiation declaration into an implicit instantiation, and leaves any other as it is.
///
///   source:  extern template struct interval<int>;       // and a kernel calls interval<int>::width()
///   before:  declare i32 @"interval<int>::width"(ptr)
///   after:   define linkonce_odr i32 @"interval<int>::width"(ptr) { ... }
///
/// A template whose definition the file lacks stays external.
void instantiate_if_extern(clang::Sema& sema, clang::Decl& declaration);

}  // namespace weft::frontend
