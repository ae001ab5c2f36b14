// Tells the standard's parallel algorithms whether the work for one element may be long.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Replaces each call of `weft::detail::builtin::may_loop(function)` with whether that function, or anything that it
/// calls, has a loop, recurses or is unknown. Returns whether the module has changed.
bool answer_loop_queries(Module& host);

}  // namespace weft::compiler
