// Removes the dynamic allocations of a library's temporaries, once inlining has shown their sizes.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Drops each `free` and `delete` of null. Makes a plain variable of each `alloca` and variable-length array whose
/// size has a small bound, unless a loop accumulates them.
///
///   before:  if (needed) %scratch = alloca i8, i64 (%n & 63)
///   after:   %scratch = alloca [63 x i8]        ; at the function's start
void settle_allocations(Function& function);

/// Removes `stacksave` and `stackrestore` from a function whose variables all have fixed sizes.
void drop_stack_marks(Function& function);

}  // namespace weft::compiler
