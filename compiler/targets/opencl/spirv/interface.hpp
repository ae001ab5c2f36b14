// Gives a structured kernel the parameters and the address spaces of an OpenCL kernel.
#pragma once

#include "compiler/targets/opencl/parameters.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

/// Replaces the entry with a kernel that takes the `parameters`, and points each access at one of them or at a
/// variable. Functions that stayed calls get the constants as a last parameter.
///
///   before:  %p = getelementptr i8, ptr @weft.object.binding, i64 %offset
///   after:   %p = getelementptr i8, ptr addrspace(1) %buffer, i64 %offset
void make_spirv_kernel(Module& module, const image::Variant& variant, ArrayRef<KernelParameter> parameters);

}  // namespace weft::compiler
