// The operations on 64-bit integers that cannot simply be done a half at a time.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Converts floating point to 64-bit integers with two conversions to 32 bits.
void split_long_conversions(Function& function);

/// Leaves integers of 33 to 64 bits only in what `legalise_integers` can split into halves. A division takes 32 bits if
/// its operands fit in them, and otherwise calls a loop. Expects `expand_intrinsics` to have run.
void expand_long_operations(Module& module);

/// Gives a constant high half to each 64-bit sum, product and loop counter that provably fits in 32 bits.
///
///   before:  %i = phi i64 [0, ...], [%next, ...]      ; below a 32-bit bound
///   after:   %i = zext (trunc (phi ...) to i32)
void narrow_long_integers(Function& function);

}  // namespace weft::compiler
