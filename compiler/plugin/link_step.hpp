// Finishes the kernels that need other files, once the linker has said which files a program has.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Reads the request in `folder` and writes the answer there, as compiler/link/program/protocol.hpp describes. A
/// kernel's errors are part of the answer, so this fails only if it cannot use the folder.
Error run_link_step(StringRef folder);

}  // namespace weft::compiler
