// What the runtime adds to a kernel's argument block. A pass asks for it only after the kernel has been simplified, so
// that code which is optimised away costs nothing at a launch. All of a kernel's variants share one layout.
#pragma once

#include "compiler/ir/kernel_module.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

using ImplicitKind = image::ImplicitArgument::Kind;

/// The `host_symbol` of the constant that lists `KernelInfo::tabled_addresses`.
inline constexpr StringLiteral address_table_symbol = "weft.address_table";

/// Returns the argument of this kind and host symbol, or null if the kernel has none.
const ImplicitArgument* find_implicit_argument(const KernelInfo& info, ImplicitKind kind, StringRef host_symbol = "");

/// Returns an implicit argument's offset in the block, and makes room for the argument if it is new.
std::uint64_t implicit_argument(KernelInfo& info, const ImplicitArgument& wanted, Align alignment = Align(8));

/// Makes room at the end of the block, and returns its offset.
std::uint64_t extend_argument_block(KernelInfo& info, std::uint64_t bytes, Align alignment = Align(8));

/// The bytes that the argument takes in the block.
inline std::uint64_t bytes_in_block(const ImplicitArgument& argument) {
  return argument.kind == ImplicitKind::host_value ? argument.host_bytes : 8;
}

/// Gives `info` the argument block of `latest`, which is the same kernel with any further implicit arguments.
void adopt_argument_block(KernelInfo& info, const KernelInfo& latest);

}  // namespace weft::compiler
