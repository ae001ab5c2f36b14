// LLVM 22's SPIR-V back end expects to compile one module in a process.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Compiles a module for a SPIR-V triple, unaffected by the modules that this or another thread has compiled.
std::string run_spirv_back_end(Module& module, const std::string& triple);

}  // namespace weft::compiler
