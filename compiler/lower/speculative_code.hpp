// A dispatcher has a case for every function that a pointer might lead to, and some of those are for the host alone.
// What they cannot do on a device is therefore a failure of the launch that does call them, and not a compile error.
#pragma once

#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/optimiser.hpp"
#include "compiler/link/library.hpp"

namespace weft::compiler {

/// Makes each dispatcher's call for an unknown selector a failure, and notes that other files may have its callee.
void fail_without_callee(Module& module, KernelInfo& info);

/// Makes each illegal instruction that only a dispatcher leads to a failure, which gives the reason.
void fail_in_speculative_code(Function& entry, KernelInfo& info, Library& library, Optimiser& optimiser);

}  // namespace weft::compiler
