// Improves LLVM's code for masks on processors that have no mask registers.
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

}  // namespace weft::compiler
