// The host's variables in an unoptimised kernel.
#pragma once

#include "compiler/ir/kernel_module.hpp"

namespace weft::compiler {

/// Binds the host's variables to the implicit arguments that the optimised kernel has asked for, and makes a write to
/// one fail. Gives each thread its own `errno`.
void bind_unoptimised_globals(Module& module, const KernelInfo& info);

}  // namespace weft::compiler
