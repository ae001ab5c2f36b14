// What a debugger needs to know about a `check` variant.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Replaces the assignment-tracking records, which Clang emits when it optimises, with plain variable declarations.
void declare_variables_plainly(Function& function);
void forget_variables(Function& function);

/// Gives inlined code the line of its call, so that stepping stays in the function.
void attribute_to_own_lines(Function& function);

}  // namespace weft::compiler
