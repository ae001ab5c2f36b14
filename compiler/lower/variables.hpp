// The program's own variables that a kernel names: `global_variable`, `constant_variable` and `shared_variable`, and
// the constants that analysis/escaping_constants.hpp finds.
#pragma once

#include "compiler/ir/kernel_module.hpp"

namespace weft::compiler {

/// The fact that lists the constants which are to be variables.
struct EscapingConstants {
  std::vector<std::string> host_symbols;

  void fields(auto& visit) { visit("host_symbols", host_symbols); }
};

/// The host's symbol for a global. Empty if the value is no global, or is one that has no identity on the host.
StringRef host_symbol_of(const Value& value);

/// Lists the variables that the `variable` builtins name, and removes those builtins. Each variable that lives in a
/// buffer gets a slot at the end of the argument block, and so does each escaping constant. Expects an inlined entry.
void find_variables(Function& entry, const EscapingConstants& escaping, KernelInfo& info);

/// Replaces the module's copy of each variable with a shared one, or with what its slot holds.
///
///   before:  store i32 1, ptr @counter
///   after:   %counter = load ptr, ptr (%arguments + 24);  store i32 1, ptr %counter
void bind_variables(Function& entry, const KernelInfo& info);

/// Binds the variables in any function, which gets the address of the argument block from `arguments`.
void bind_variables_through(Module& module, const KernelInfo& info, function_ref<Value*(IRBuilderBase&)> arguments);

}  // namespace weft::compiler
