// Hands a kernel's errors and remarks to Clang.
#pragma once

#include "compiler/ir/diagnostics.hpp"

namespace weft::compiler {

/// Emits the diagnostics through Clang. `launch` is the call of the `kernel` builtin in the host's module. Remarks are
/// for -Rpass-missed=weft, and each shows once for its line.
void report(const Diagnostics& diagnostics, const CallBase& launch);

/// Whether the user has asked for Weft's optimisation remarks, as with -Rpass-missed=weft.
bool wants_remarks(LLVMContext& host);

}  // namespace weft::compiler
