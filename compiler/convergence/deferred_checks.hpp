// Merges many small failure checks into one, such as those of an operator with an `assert` that is applied many times.
#pragma once

#include "compiler/ir/optimiser.hpp"

namespace weft::compiler {

/// A thread that fails a check records the failure in a variable, and continues through code without side effects:
/// arithmetic, shuffles and ballots. It exits before the first instruction that has a side effect.
///
///   before:  if (a < 0) fail;  b = shuffle(a + x);  if (b < 0) fail;  *out = b;
///   after:   failed = a < 0;  stopped = ballot(failed);  b = shuffle(a + x);
///            failed |= b < 0 && !stopped;  if (failed) fail;  if (stopped) thread_exit();  *out = b;
///
/// The failed thread's subgroup stops as well. A thread reports its failure only if it failed before receiving any
/// value from another failed thread. The kernel must be convergent, with lowered failures.
void defer_failure_checks(Function& entry, Optimiser& optimiser);

}  // namespace weft::compiler
