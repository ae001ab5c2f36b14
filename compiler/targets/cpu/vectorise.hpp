// Makes one thread's code into that of a vector of threads.
#pragma once

#include "compiler/ir/diagnostics.hpp"
#include "compiler/ir/optimiser.hpp"
#include "compiler/targets/cpu/step.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

/// Vectorises the step function. A uniform branch stays a branch. At a divergent one, each arm runs under a mask, and
/// only if some lane takes it. A loop runs until its last lane has left.
///
///   before:  i = first + lane;  if (i < n) y[i] = a * x[i];
///   after:   mask = first + <0, 1, 2 ...> < n;
///            if (any(mask)) store(&y[first], splat(a) * load(&x[first], mask), mask);
///
/// `step` has uniform parameters, no values of compound type, and no builtins but subgroup_lane and those at
/// which threads wait. Of these, barrier and yield stay. A new function takes the place of `step`.
void vectorise(Function& step, const image::Variant& variant, const ThreadLayout& layout, Optimiser& optimiser,
               Diagnostics& diagnostics);

}  // namespace weft::compiler
