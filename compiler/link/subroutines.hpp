// Removes the calls that the inliner has left, so that a target needs no calls of its own.
#pragma once

#include "compiler/link/inliner.hpp"

namespace weft::compiler {

/// Expands the dispatchers that the entry reaches, and makes a loop of each cycle of calls, as state_machine.hpp
/// describes. What is then no longer recursive is inlined. If copies of some functions would add up, the whole kernel
/// becomes one such loop, and they are states in it.
///
/// Expects that `inliner` has built the entry.
void remove_subroutines(Function& entry, Inliner& inliner, Optimiser& optimiser);

}  // namespace weft::compiler
