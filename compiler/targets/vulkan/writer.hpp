// Writes the structured form as a SPIR-V module.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Returns the SPIR-V for a kernel at the structured stage. Phis become variables, which every driver promotes again.
std::string write_spirv(Module& module);

}  // namespace weft::compiler
