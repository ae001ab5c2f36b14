// Lets the runtime initialise a local static without calling the function around it.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Returns a function of the host that runs the initialiser under this guard, unless it has run, and drops any
/// exception. Returns null if the module does not have the initialiser.
Function* initialiser_thunk(Module& host, StringRef guard);

}  // namespace weft::compiler
