// A stencil reads each element several times, and only the load that reaches it first should ask for it early.
// A request for a line that is already on its way takes up one of the few that a core can have open.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Marks the loads that trail another of their block by a few elements, rows or planes of the launch.
void mark_trailing_loads(Function& step);

bool is_trailing_load(const Instruction& access);

}  // namespace weft::compiler
