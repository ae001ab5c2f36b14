// Avoids the control flow and the operations that ptxas miscompiles, as of CUDA 13.0.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Keeps LLVM's back end from tail-duplicating a short loop header that has two successors in its loop, which would
/// give the loop two entries. ptxas then lets diverged threads share one uniform register.
void keep_reducible(Function& function);

/// Applies `vary_skipped_exits`, with a zero that ptxas cannot constant-fold.
void vary_cuda_loop_exits(Function& function);

/// Applies `keep_nan_signs` with opaque masks. NVPTX's instruction selection would turn a visible mask back into neg or
/// abs.
void keep_nan_signs_in_ptx(Function& function);

}  // namespace weft::compiler
