// Gives values to the markers of ir/dispatch.hpp that simplification has left.
#pragma once

#include "compiler/ir/dispatch.hpp"
#include "compiler/ir/kernel_module.hpp"

namespace weft::compiler {

/// Gives each marker the host's address. The first few are implicit arguments, and the rest are in a table.
///
///   before:  icmp eq ptr %vtable, @weft.address.16._ZTV6Sphere
///   after:   %sphere = load i64, ptr (%arguments + 24);  icmp eq ptr %vtable, inttoptr (%sphere + 16)
///
/// A constant whose markers the kernel reads becomes a variable of each thread, since its value is not known until
/// then.
void bind_host_addresses(Function& entry, KernelInfo& info);

/// Loads the host's address for a marker, or returns null if the kernel does not receive it.
Value* load_host_address(IRBuilderBase& builder, Value* arguments, const KernelInfo& info, HostAddress address);

}  // namespace weft::compiler
