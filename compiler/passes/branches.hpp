// Gives control flow the shapes that a GPU is better off with.
#pragma once

#include "compiler/passes/optimiser.hpp"

namespace weft::compiler {

/// Runs `optimise` with square roots and divisions hidden in calls that cannot be speculated.
///
/// LLVM turns `d < 0 ? miss : sqrt(d)` into a select. On a GPU the exact forms are subroutines, whose
/// slow path is taken for just the values that the branch kept out.
void without_speculating_division(Module& module, function_ref<void()> optimise);

/// Gives each branch its own copy of a short last block, so that threads need not meet again just to end.
///
///   before:  if (edge) v = a; else v = b;  out[i] = v;  return;
///   after:   if (edge) { out[i] = a; return; } else { out[i] = b; return; }
void split_returns(Function& function);

/// Gives each loop a single entry. Changes nothing if all have one.
void make_reducible(Function& function, Optimiser& optimiser);

/// Keeps LLVM's back end from copying a short header that has two ways into its loop, which would give
/// the loop two entries. ptxas then lets threads that have parted share one uniform register.
void keep_reducible(Function& function);

/// If a turn of a loop can skip all its exits, and their conditions are the same in every thread, ptxas takes
/// the threads to stay in step and gives them one counter. This mixes into each such condition a 32-bit zero,
/// which `varying_zero` must make seem to depend on the thread.
///
///   before:  for (;;) { if (own) { if (left == 0) break; --left; } ... }
///   after:   for (;;) { if (own) { if ((left == 0) != (zero != 0)) break; --left; } ... }
void vary_skipped_exits(Function& function, function_ref<Value*(IRBuilderBase&)> varying_zero);

}  // namespace weft::compiler
