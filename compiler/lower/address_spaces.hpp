// What is known about where pointers point.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Marks as constant what a kernel function only reads through a `__restrict` parameter.
///
/// The function's callees must have been inlined.
void mark_restricted_inputs(Function& kernel);

/// Removes each redundant `in_space` builtin, and refuses each that contradicts the pointer's origin. Also makes
/// atomics on a thread's own variables plain, since GPUs have none there.
void resolve_spaces(Function& entry);

/// For targets with generic pointers: turns the remaining `in_space` builtins into casts, from which
/// LLVM infers the spaces of the accesses. Pointers in the argument block are global.
///
///   before:  %p = load ptr, ptr %arguments
///   after:   %p = load ptr, ptr %arguments
///            %g = addrspacecast ptr %p to ptr addrspace(1)
///            %q = addrspacecast ptr addrspace(1) %g to ptr        ; used in place of %p
void cast_to_known_spaces(Function& entry);

/// For targets without generic pointers: drops the `in_space` builtins, after marking the loads from constant memory as
/// invariant.
void forget_spaces(Function& entry);

}  // namespace weft::compiler
