// Gives each loop one exit block.
#pragma once

#include "compiler/ir/optimiser.hpp"

namespace weft::compiler {

/// Gives each loop one exit block, and leaves the loops simplified and in LCSSA form. Control flow must be reducible,
/// without switches.
///
///   before:  loop { if (a) goto x;  if (b) goto y; }
///   after:   loop { if (a) { exit = 0; break; }  if (b) { exit = 1; break; } }  if (exit < 1) goto x; else goto y;
void unify_loop_exits(Function& function, Optimiser& optimiser);

}  // namespace weft::compiler
