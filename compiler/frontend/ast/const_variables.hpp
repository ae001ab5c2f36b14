// Notes which variables are const, since IR does not say so of those that are initialised at run time.
#pragma once

namespace clang {
class Decl;
}  // namespace clang

namespace weft::frontend {

/// Gives `const_annotation` to each such variable in the declaration. Clang must not have generated its code yet.
void annotate_const_variables(clang::Decl& declaration);

}  // namespace weft::frontend
