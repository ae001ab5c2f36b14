// Guesses whether a kernel was written for subgroups of 32 without saying so.
#pragma once

#include "compiler/llvm.hpp"
#include "contract/programs/check.hpp"

namespace weft::compiler {

/// Sets `may_assume_warps` if the user's own code calls a subgroup function, never asks how large subgroups are, and
/// has one of the numbers that code for warps has. It must run before the library is inlined.
void suspect_assumed_subgroup_size(Module& module, image::CheckProgram& program);

}  // namespace weft::compiler
