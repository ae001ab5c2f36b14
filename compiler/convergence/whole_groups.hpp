// Spares the groups in which no thread returns from keeping track of their threads.
#pragma once

#include "compiler/ir/optimiser.hpp"

namespace weft::compiler {

/// If threads can part only before their first collective, a whole group then runs a copy of the rest, which the
/// linearisation leaves as it is.
///
///   before:  if (i >= n) return;  rest();
///   after:   if (i >= n) return;  if (barrier_is_whole()) rest(); else rest();
void copy_for_whole_groups(Function& entry, Optimiser& optimiser);

}  // namespace weft::compiler
