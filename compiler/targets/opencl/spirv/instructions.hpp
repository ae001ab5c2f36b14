// Turns a structured kernel's builtins, mathematics and fences into what LLVM's SPIR-V back end takes.
#pragma once

#include "compiler/targets/opencl/parameters.hpp"

namespace weft::compiler {

/// Removes `undef`, `freeze`, and every flag and hint, so that the code means exactly what its OpenCL C does.
void remove_undefined_values(Function& function);

/// Expects `make_spirv_kernel` to have given the kernel these `parameters`.
void select_spirv_instructions(Function& function, ArrayRef<KernelParameter> parameters);

}  // namespace weft::compiler
