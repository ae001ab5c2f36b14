// Gives the host's copies of a CUDA file's variables the form that kernels and the runtime need.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Marks each `__device__`, `__constant__` and `__shared__` variable for frontend/cuda_variables.hpp, and registers the
/// first two kinds with the runtime. Each use of a `__managed__` variable goes through a pointer to managed memory.
void prepare_cuda_variables(Module& host);

}  // namespace weft::compiler
