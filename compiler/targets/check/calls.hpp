// Everything other than accesses that the `check` device's runtime does or watches.
#pragma once

#include "compiler/targets/check/hooks.hpp"

namespace weft::compiler {

/// Lowers the builtins to hooks, reports each call and fence, and fails where the processor would trap or run on:
/// at an integer division by zero, and at `unreachable`.
void lower_calls(Function& function, Hooks& hooks);

}  // namespace weft::compiler
