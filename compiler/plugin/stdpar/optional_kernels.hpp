// The kernels of the standard's parallel algorithms, whose work the host can do if they cannot be compiled.
#pragma once

#include "compiler/driver/kernel_compiler.hpp"

namespace weft::compiler {

/// If the kernel has errors, turns the first into a remark, and into the reason that a launch on any target gives for
/// refusing it.
void refuse_instead_of_failing(CompiledKernel& compiled, ArrayRef<SelectedTarget> targets);

}  // namespace weft::compiler
