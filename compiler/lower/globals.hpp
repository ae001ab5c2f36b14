// The host's ordinary globals, static members and local statics, which a kernel sees as they are at the launch.
#pragma once

#include "compiler/ir/host_variables.hpp"
#include "compiler/ir/implicit_arguments.hpp"

namespace weft::compiler {

/// Replaces each host variable with an implicit argument: its bytes if it is small, and otherwise the address of a
/// copy. Refuses writes to it, and checks at run time those that only might reach it. Expects a simplified entry.
///
///   before:  %a = load float, ptr @scale             %b = load float, ptr (@table + %i)
///   after:   %a = load float, ptr (%arguments + 24)  %table = load ptr, ptr (%arguments + 32)
///                                                    %b = load float, ptr (%table + %i)
void lower_globals(Function& entry, KernelInfo& info, HostVariables& listed);

/// Makes `errno` and the rest of the `ThreadState` a variable of each thread. Expects an inlined entry.
void localise_errno(Function& entry);

/// Whether this is the function behind the C library's `errno`.
inline bool is_errno_location(StringRef symbol) { return symbol == "__errno_location" || symbol == "__error"; }

/// Returns the address at which a kernel reads the variable whose implicit argument has this kind and offset.
Value* address_in_kernel(IRBuilderBase& builder, Value* arguments, ImplicitKind kind, std::uint64_t offset);

}  // namespace weft::compiler
