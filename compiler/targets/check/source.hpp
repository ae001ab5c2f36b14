// A kernel as its author wrote it, for a debugger to step through.
#pragma once

#include "compiler/targets/target.hpp"

namespace weft::compiler {

/// Copies all that the kernel reaches into an empty module. The user's functions stay as they are, with their
/// variables and lines. Small library functions are inlined, and take the line of the user's call.
///
/// The kernel is known to be legal once optimised, so what no device can run is never reached, and becomes a failure.
void import_unoptimised(Module& module, const KernelSource& source, Library& library, Optimiser& optimiser);

}  // namespace weft::compiler
