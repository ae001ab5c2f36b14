// Gives a kernel the bodies of the C and C++ libraries' functions that are best optimised along with it.
#pragma once

#include "compiler/ir/kernel_module.hpp"

namespace weft::compiler {

/// Defines each undefined function or variable NAME for which compiler/devicelib has `weft_early_NAME`. They take
/// pointers to the kernel's variables or call its functions, so they are inlined like the kernel's own code.
///
///   before:  declare i32 @toupper(i32)
///   after:   define internal i32 @toupper(i32) { ... }
void import_library_functions(Module& module, const KernelInfo& info);

}  // namespace weft::compiler
