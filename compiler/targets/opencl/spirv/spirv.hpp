// Translates a structured kernel to OpenCL's SPIR-V, through LLVM's back end.
#pragma once

#include "compiler/targets/opencl/parameters.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

/// Gives the program a SPIR-V module that does what `print_opencl_c` prints, unless the kernel is very large. The
/// kernel is no longer structured afterwards.
void add_spirv(image::OpenClProgram& program, Module& module, const image::Variant& variant,
               ArrayRef<KernelParameter> parameters);

}  // namespace weft::compiler
