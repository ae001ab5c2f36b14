// Divides integers in the kernel's own code, where one divisor's reciprocal serves all its quotients and remainders.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Turns each 32-bit division by an unknown number into a call of the device library. One of 64 bits takes that path if
/// its operands fit.
void expand_integer_divisions(Function& function);

}  // namespace weft::compiler
