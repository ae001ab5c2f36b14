// Lays out shared variables and constants with gaps between them, so that each address names one object.
#pragma once

#include "compiler/targets/check/hooks.hpp"

namespace weft::compiler {

/// Moves the shared variables into the running thread's arena, and lists them in the program.
Error place_shared_variables(Module& module, Hooks& hooks);

/// Gives each constant's new symbol, and what is known of it before linking.
std::vector<std::pair<std::string, image::CheckObject>> separate_constants(Module& module, Hooks& hooks);

}  // namespace weft::compiler
