// Parsers and formatters often read or write a whole word through a `char*` that they move by single bytes. The host
// tolerates that, but a GPU would fault or use the wrong address.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Assumes no alignment in the accesses through a local pointer that the function moves by an odd number of bytes, or
/// through a copy of one. Expects unoptimised code.
///
///   *next++ = '0';
///   *(uint32_t*)next = word;    // store i32 %word, ptr %next, align 1
void unalign_byte_cursors(Function& function);

}  // namespace weft::compiler
