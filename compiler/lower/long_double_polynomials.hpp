// Keeps the polynomials of numerical libraries small where each of their steps is two calls of software.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Turns each run of Horner steps on long doubles into a call of one function, which loops over a table. Most shader
/// compilers inline every call, so they then make one copy of the arithmetic for a run, and not one for each step.
///
///   before:  ((y * x + 3) * x + 5) * x + 7
///   after:   horner(y, x, first, last)       ; the table holds 3, 5 and 7 from `first`
///
/// The operations and their order stay the same.
void roll_long_double_polynomials(Module& module);

}  // namespace weft::compiler
