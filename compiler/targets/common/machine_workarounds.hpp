// Workarounds that change machine instructions, between two passes of one of LLVM's back ends.
#pragma once

#include "compiler/llvm.hpp"

#include <llvm/CodeGen/MachineInstr.h>
#include <llvm/CodeGen/TargetInstrInfo.h>

namespace weft::compiler {

/// LLVM installs no header with a back end's opcodes or passes, so a workaround goes by their names.
struct MachineWorkaround {
  StringLiteral pass;
  bool goes_before;
  /// Called for each instruction, which it may erase.
  void (*apply)(MachineInstr& instruction, const TargetInstrInfo& instructions);
};

/// Emits code as `Machine::emit` does, with the workarounds applied. It fails if the back end lacks a pass that a
/// workaround names.
Expected<std::string> emit_with_workarounds(Module& module, CodeGenFileType kind,
                                            ArrayRef<MachineWorkaround> workarounds);

}  // namespace weft::compiler
