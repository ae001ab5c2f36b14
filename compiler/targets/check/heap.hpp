// The heap and the stack of unoptimised code.
#pragma once

#include "compiler/targets/check/hooks.hpp"

namespace weft::compiler {

/// Gives each heap function that the module uses a body. The bodies call the runtime through placeholders, which
/// `lower_heap_hooks` then gives their sites.
void define_heap_functions(Module& module);

/// Finishes the calls that `define_heap_functions` made, and has the runtime check that each variable of run-time size
/// fits on the stack.
void lower_heap_hooks(Function& function, Hooks& hooks);

/// Whether a thread's stack has no bound that the compiler knows, because of recursion or variables of run-time size.
bool has_unbounded_stack(Module& module);

}  // namespace weft::compiler
