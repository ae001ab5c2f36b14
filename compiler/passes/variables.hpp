// The program's own variables that a kernel names: `global_variable`, `constant_variable` and `shared_variable`, and
// the constants of escaping_constants.hpp.
#pragma once

#include "compiler/passes/importer.hpp"

namespace weft::compiler {

struct ProgramVariable {
  GlobalVariable* on_host;
  std::uint64_t bytes;
  Align alignment;
  /// Where in the argument block the runtime puts its address. Nothing for a shared variable.
  std::optional<std::uint64_t> slot;
};

/// Finds the variables that the `variable` markers name, and removes those. Each that lives in a buffer gets a
/// slot behind the `argument_bytes`, which grow.
///
/// Expects an entry with its callees inlined by `importer`.
std::vector<ProgramVariable> find_variables(Function& entry, const Importer& importer, std::uint64_t& argument_bytes);

/// Makes a constant of the host's a variable with a slot.
ProgramVariable as_variable(GlobalVariable& constant, std::uint64_t& argument_bytes);

/// Replaces the module's copy of each variable with a shared one, or with what its slot holds.
///
///   before:  store i32 1, ptr @counter
///   after:   %counter = load ptr, ptr (%arguments + 24);  store i32 1, ptr %counter
void bind_variables(ArrayRef<ProgramVariable> variables, const Importer& importer,
                    function_ref<Value*(IRBuilderBase&)> arguments);

}  // namespace weft::compiler
