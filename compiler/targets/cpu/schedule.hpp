// Orders arithmetic whose results cannot all stay in registers.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// A GPU kernel updates dozens of sums side by side. Where a stretch of code has more vector results than there are
/// `registers`, this finishes each before it starts the next, so that each passes through memory only once.
///
///   before:  a += x0 * u0;  b += x0 * v0;  a += x1 * u1;  b += x1 * v1;
///   after:   a += x0 * u0;  a += x1 * u1;  b += x0 * v0;  b += x1 * v1;
void finish_results_in_turn(Function& function, unsigned registers);

}  // namespace weft::compiler
