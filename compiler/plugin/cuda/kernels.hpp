// Separates the body of each `__global__` function from its symbol.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Moves each kernel's body into a function that only its entry calls. The kernel's own symbol then launches it, so
/// that `<<<...>>>` also works through a pointer and from another file. Returns the kernels' symbols.
SmallVector<Function*> split_cuda_kernels(Module& host);

/// Moves a function's blocks, arguments and source lines into one that has none.
void move_body(Function& from, Function& to);

}  // namespace weft::compiler
