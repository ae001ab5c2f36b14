// Gets inline PTX past Clang, which takes every `asm` statement for the host's.
#pragma once

#include <clang/Lex/Preprocessor.h>

namespace weft::frontend {

/// Edits the strings of each `asm` statement that holds PTX, as the parser receives them. The text gets the stand-ins
/// of cuda_source.hpp. Each constraint for a register becomes "r", since the operand's type says the rest.
void disguise_inline_ptx(clang::Preprocessor& preprocessor);

}  // namespace weft::frontend
