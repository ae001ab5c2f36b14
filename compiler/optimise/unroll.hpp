// Chooses how far to unroll loops on a GPU.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Marks loops for LLVM's unroller, whose own thresholds suit a processor that reorders instructions.
/// A GPU hides latency only with the independent work that it can see, and keeps an array in
/// registers only if all its indices are constants.
///
///   before:  for (k = 0; k < 8; ++k) sum[k] += ...      for (j = 0; j < n; ++j) total += a[j];
///   after:   the first has llvm.loop.unroll.full;       the second, llvm.loop.unroll.count 4
///
/// Leaves alone the loops that have a pragma. Expects rotated loops in simplified form.
void choose_unrolling(Function& function);

/// Marks loops as `choose_unrolling` does, but only for full unrolling.
void choose_full_unrolling(Function& function);

/// Marks for full unrolling each loop whose long doubles follow from constants, as in the standard library's random
/// distributions, which then need no software. A loop that calls a function such as `expl` is marked to stay rolled.
void unroll_long_double_loops(Function& function);

}  // namespace weft::compiler
