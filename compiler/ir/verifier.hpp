// Checks the invariants of a kernel module's stage, which kernel_module.hpp lists.
#pragma once

#include "compiler/ir/kernel_module.hpp"

namespace weft::compiler {

/// Returns the first broken invariant, with the instruction that breaks it. It also runs LLVM's verifier.
Error verify_kernel(Module& module, Stage stage);

/// Stops the compiler if `verify_kernel` fails, since an emitter might silently miscompile invalid IR.
void expect_valid_kernel(Module& module, Stage stage);

}  // namespace weft::compiler
