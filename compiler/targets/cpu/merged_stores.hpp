// Two masked stores cost far more than a blend and one whole store.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// If every predecessor of a block ends with a store to the same address, replaces them with one store in that block.
///
///   before:  if (edge) out[i] = a; else out[i] = b;
///   after:   out[i] = edge ? a : b;
void merge_stores(Function& function);

}  // namespace weft::compiler
