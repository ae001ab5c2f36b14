// A kernel as its author wrote it, for a debugger to step through.
#pragma once

#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/optimiser.hpp"
#include "compiler/link/library.hpp"

namespace weft::compiler {

/// Inlines the small library functions of a source-stage kernel, and gives them the line of the user's call. The user's
/// functions stay as they are, with their variables and lines.
void inline_library_calls(Module& module, const KernelInfo& info, Optimiser& optimiser);

/// Links the device library. The kernel is known to be legal once optimised, so what no device can run is never
/// reached, and becomes a failure.
void link_unoptimised(Module& module, Library& library, Optimiser& optimiser);

}  // namespace weft::compiler
