// What LLVM needs done to masks, on processors without registers for them and with.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Holds masks in 32-bit lanes, as comparisons give them and blends take them. LLVM would pack each one into
/// narrower lanes at the end of a block, and unpack it in the next.
///
///   before:  %m = and <8 x i1> %a, %b                 select %m, ...
///   after:   %m = and (sext %a), (sext %b)            select (icmp slt %m, 0), ...
///
/// Runs last, since the optimiser would undo it.
void widen_masks(Function& function);

/// LLVM 22 gives a masked `vpternlog` with a memory operand the wrong truth table (its issue 157929). This
/// keeps whatever may become that instruction apart from the choice that would mask it.
///
///   before:  select %m, (or (and %old, ~K), (and %new, K)), %old
///   after:   select %m, arithmetic.fence(or ...), %old
void unmask_bitwise_merges(Function& function);

}  // namespace weft::compiler
