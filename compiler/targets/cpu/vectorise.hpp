// Makes one thread's code into that of a vector of threads.
#pragma once

#include "compiler/passes/optimiser.hpp"
#include "compiler/targets/cpu/lanes.hpp"

namespace weft::compiler {

/// A branch that all lanes take alike stays. At any other both arms run in turn, each under a mask and only
/// if some lane wants it; a loop goes on until its last lane has left.
///
///   before:  i = first + lane;  if (i < n) y[i] = a * x[i];
///   after:   mask = first + <0, 1, 2 ...> < n;
///            if (any(mask)) store(&y[first], splat(a) * load(&x[first], mask), mask);
///
/// `step` has uniform parameters, no values of compound type, and no markers but subgroup_lane and those at
/// which threads wait. Of these, barrier and yield stay. The function that it gives takes the place of `step`.
Function& vectorise(Function& step, const VectorOptions& options, Optimiser& optimiser);

}  // namespace weft::compiler
