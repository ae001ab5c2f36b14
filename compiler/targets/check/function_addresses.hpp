// Gives values to the markers of ir/dispatch.hpp in unoptimised code.
#pragma once

#include "compiler/ir/kernel_module.hpp"

namespace weft::compiler {

/// Whether the variable is a marker for which the optimised kernel receives the host's address.
bool is_received_marker(const GlobalVariable& variable, const KernelInfo& info);

/// A marker gets the host's address if the optimised kernel receives it. Any other marker only has to differ from the
/// rest, and becomes a constant of its own. Expects that no constant which is still used holds a received marker.
void bind_function_addresses(Module& module, const KernelInfo& info);

}  // namespace weft::compiler
