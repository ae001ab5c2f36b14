// Keeps ptxas from the control flow and the operations that it gets wrong, as of CUDA 13.0.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Keeps LLVM's back end from copying a short header that has two ways into its loop, which would give
/// the loop two entries. ptxas then lets threads that have parted share one uniform register.
void keep_reducible(Function& function);

/// Applies `vary_skipped_exits`, with a zero that ptxas cannot foresee.
void vary_cuda_loop_exits(Function& function);

/// As `keep_nan_signs`. NVPTX's instruction selection would turn a mask that it can see back into neg or abs.
void keep_nan_signs_in_ptx(Function& function);

}  // namespace weft::compiler
