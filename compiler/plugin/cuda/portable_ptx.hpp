// PTX's common arithmetic, as ordinary instructions.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Emits what the PTX in `text` does, where `%n` names the variable `operands[n]`. Returns an empty string, or else the
/// first instruction that it does not know, in which case the code that it has emitted must not run.
std::string emit_portable_ptx(IRBuilderBase& builder, StringRef text, ArrayRef<AllocaInst*> operands);

}  // namespace weft::compiler
