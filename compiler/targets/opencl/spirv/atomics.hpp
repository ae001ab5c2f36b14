// Spells atomics and fences as SPIR-V's own instructions. LLVM 22's back end would make an atomic load or store a plain
// one, and would take every scope's number from the first module that it has seen.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Replaces a fence, or a relaxed atomic access to an integer.
void lower_spirv_atomic(Instruction& atomic);

}  // namespace weft::compiler
