// Local arrays that are really constant tables.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Replaces each local array that is only ever given constants with one table for all threads.
///
///   before:  %a = alloca [2 x i32];  store i32 5, %a;  store i32 7, (%a + 4);  load i32, (%a + %i)
///   after:   @a = constant [i32 5, i32 7];                                     load i32, (@a + %i)
void tabulate_constant_arrays(Function& function);

}  // namespace weft::compiler
