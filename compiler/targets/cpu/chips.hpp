// Which instruction sets a kernel is compiled for.
#pragma once

#include "compiler/emit/machine.hpp"
#include "compiler/ir/diagnostics.hpp"
#include "compiler/pipeline/pass.hpp"
#include "compiler/targets/cpu/instruction_set.hpp"
#include "compiler/targets/target.hpp"

namespace weft::compiler {

/// Returns the named instruction sets, or else all those of the host's architecture, oldest first.
Expected<std::vector<std::string>> choose_instruction_sets(ArrayRef<StringRef> named, const Triple& host);
std::vector<unsigned> cpu_versions(ArrayRef<std::string> chips, const std::set<unsigned>& tested);

/// Gives the module the back end of the newest chosen instruction set that its variant's devices all have.
Versions select_instruction_set(std::unique_ptr<Module> module, const Devices& devices, Diagnostics& diagnostics);

MachineSpec machine_for(const InstructionSet& instructions);

}  // namespace weft::compiler
