// Prints a structured kernel as WGSL.
#pragma once

#include "compiler/llvm.hpp"
#include "contract/kernel.hpp"
#include "contract/programs/webgpu.hpp"

namespace weft::compiler {

/// Fills in the program's source, whose slots `call_accessors` has listed, and the variant's shared memory.
void print_wgsl(Module& module, image::WebGpuProgram& program, image::Variant& variant);

}  // namespace weft::compiler
