// Turns a CUDA file's inline PTX into code that the host's back end and every target accept.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Makes each `asm` statement that holds PTX a `weft::assembly` for `cuda`. Other targets get ordinary instructions
/// that do the same, or no code for the kernel if there are none.
void translate_inline_ptx(Module& host, unsigned architecture);

}  // namespace weft::compiler
