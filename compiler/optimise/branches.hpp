// Control-flow transformations for GPUs.
#pragma once

#include "compiler/ir/optimiser.hpp"

namespace weft::compiler {

/// Hides square roots and divisions in calls that cannot be speculated, until `reveal_divisions`.
///
/// LLVM turns `d < 0 ? miss : sqrt(d)` into a select. On a GPU the exact forms are subroutines, whose
/// slow path is taken for just the values that the branch kept out.
void hide_divisions(Function& function);
void reveal_divisions(Function& function);

/// Duplicates a short returning block into its predecessors, so that threads need not reconverge just to return.
///
///   before:  if (edge) v = a; else v = b;  out[i] = v;  return;
///   after:   if (edge) { out[i] = a; return; } else { out[i] = b; return; }
void split_returns(Function& function);

/// Gives each loop a single entry. Changes nothing if all have one.
void make_reducible(Function& function, Optimiser& optimiser);

}  // namespace weft::compiler
