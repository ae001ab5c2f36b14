// Makes many small checks cheap, as an operator with an `assert` leaves when it is applied many times.
#pragma once

#include "compiler/ir/optimiser.hpp"

namespace weft::compiler {

/// A thread that fails a check notes that in a variable, and goes on through code that has no effect: arithmetic,
/// shuffles and ballots. It leaves before the first instruction that has one.
///
///   before:  if (a < 0) fail;  b = shuffle(a + x);  if (b < 0) fail;  *out = b;
///   after:   failed = a < 0;  stopped = ballot(failed);  b = shuffle(a + x);
///            failed |= b < 0 && !stopped;  if (failed) fail;  if (stopped) leave;  *out = b;
///
/// So its subgroup stops as well, and only a thread that failed before it got anything from a failed one reports.
/// Expects a convergent kernel with lowered failures.
void defer_failure_checks(Function& entry, Optimiser& optimiser);

}  // namespace weft::compiler
