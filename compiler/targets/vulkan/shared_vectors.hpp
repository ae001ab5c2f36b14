// Finds the accesses to shared memory that can be merged into vectors. NVIDIA's driver merges none by itself.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Aligns shared arrays for vectors, and spells neighbouring accesses as constant offsets from one address.
///
///   before:  %a = gep float, @tile, %four_i            after:  %a = gep float, @tile, %four_i       ; align 16
///            %b = gep float, @tile, (%four_i | 1)              %b = gep i8, %a, 4
void expose_shared_vectors(Function& function);

}  // namespace weft::compiler
