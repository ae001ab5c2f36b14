// Prints a structured kernel as OpenCL C.
#pragma once

#include "compiler/llvm.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

Expected<std::string> emit_opencl_c(Module& module, image::Variant& variant);

}  // namespace weft::compiler
