// Works around the bugs of LLVM's x86 back end. No optimiser may follow these passes.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// LLVM 22 gives a masked `vpternlog` with a memory operand the wrong truth table (its issue 157929). This
/// keeps whatever may become that instruction apart from the choice that would mask it.
///
///   before:  select %m, (or (and %old, ~K), (and %new, K)), %old
///   after:   select %m, arithmetic.fence(or ...), %old
void unmask_bitwise_merges(Function& function);

/// LLVM 22's x86 back end swaps `x >> 32 == (x & 1)` and `x == rotate(x, 32)`, which agree only if 32 divides the
/// width. So an odd width's shifts pass through an xor with a zero that it cannot see.
void hide_odd_shifts(Function& function);

}  // namespace weft::compiler
