// Functions with C's variable number of arguments, which no shading language has.
#pragma once

#include "compiler/ir/kernel_module.hpp"

namespace weft::compiler {

/// Makes each call of a function that uses `va_start` pass its further arguments in a local array. The `va_list` says
/// that no register is left, so that the host's code for `va_arg` reads the array as it would read the stack.
///
///   before:  call i32 (i32, ...) @sum(i32 2, i32 %a, double %b)
///   after:   store %a and %b in %rest;  call i32 @sum(i32 2, ptr %rest)
///
/// A function whose address is taken stays as it is.
void expand_variadic_calls(Module& module, const KernelInfo& info);

}  // namespace weft::compiler
