// Keeps a file's limits on floating-point contraction with its functions, for the kernels of other files.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Replaces the module's `frontend::contraction_comment` with `uncontracted_attribute` on the functions that it lists.
void mark_uncontracted_functions(Module& host);

}  // namespace weft::compiler
