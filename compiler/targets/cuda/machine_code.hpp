// Assembles PTX while the program is built, which spares its first launch the driver's compiler.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Returns what `ptxas` makes of the code for a chip. It is empty if no `ptxas` is on the PATH, or that one does not
/// take the chip, since the driver can still compile the PTX.
std::string assemble_ptx(StringRef ptx, StringRef chip);

}  // namespace weft::compiler
