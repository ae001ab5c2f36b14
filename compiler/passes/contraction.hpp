// Decides which multiplies and adds may fuse.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Lets multiplies and adds fuse even where they come from different functions, as with overloaded operators.
void allow_contraction(Function& function);

/// If the function is among the `limited` ones of a `contraction_annotation`, takes that leave back from it and from
/// all that it calls. What Clang fuses within one expression stays fused, as it does on the host.
void honour_contraction_pragmas(Function& function, StringRef limited);

}  // namespace weft::compiler
