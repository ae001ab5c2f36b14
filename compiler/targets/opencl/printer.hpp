// Prints a structured kernel as OpenCL C.
#pragma once

#include "compiler/targets/opencl/parameters.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

std::string print_opencl_c(Module& module, const image::Variant& variant, ArrayRef<KernelParameter> parameters);

}  // namespace weft::compiler
