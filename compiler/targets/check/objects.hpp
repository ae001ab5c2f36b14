// Lays out shared variables and constants with red zones between them, so that each address names one object.
#pragma once

#include "compiler/targets/check/hooks.hpp"

namespace weft::compiler {

/// Moves the shared variables into the running thread's arena, and lists them in the program.
Error place_shared_variables(Module& module, Hooks& hooks);

/// Puts a red zone after each constant, and lists them in the program. Their offsets are known only after linking.
void separate_constants(Module& module, Hooks& hooks);

/// Returns the symbol of the constant at `index` in `CheckProgram::constants`.
inline std::string constant_symbol(std::size_t index) { return "weft_constant_" + utostr(index); }

}  // namespace weft::compiler
