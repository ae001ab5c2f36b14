// Baseline x86-64 cannot fuse a multiply with an add. LLVM would call the host's C library for each lane.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Computes each `float` fma in `double`, where the product is exact. That rounds twice, so it is only for the
/// mathematics library, which wants the product's low bits and not the last one of the sum.
void widen_fused_operations(Function& library_function);

}  // namespace weft::compiler
