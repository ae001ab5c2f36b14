// Gets inline PTX past Clang, which takes every `asm` statement for the host's.
#pragma once

#include <clang/Lex/Preprocessor.h>

namespace weft::frontend {

/// Returns a token watcher that edits the strings of each `asm` statement that holds PTX, as the parser receives them.
/// The text gets the stand-ins of cuda_source.hpp. Each constraint for a register becomes "r", since the operand's type
/// says the rest.
std::function<void(const clang::Token&)> inline_ptx_disguiser(clang::Preprocessor& preprocessor);

}  // namespace weft::frontend
