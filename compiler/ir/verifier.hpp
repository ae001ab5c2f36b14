// Checks that a kernel module keeps the promises of its stage, which kernel_module.hpp lists.
#pragma once

#include "compiler/ir/kernel_module.hpp"

namespace weft::compiler {

/// Returns the first broken promise, with the instruction that breaks it. It includes LLVM's own checks.
Error verify_kernel(Module& module, Stage stage);

/// Stops the compiler if `verify_kernel` fails. An emitter might turn such IR into wrong code without a word.
void expect_valid_kernel(Module& module, Stage stage);

}  // namespace weft::compiler
