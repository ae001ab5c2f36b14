// Gives values to the markers of ir/dispatch.hpp in unoptimised code.
#pragma once

#include "compiler/ir/kernel_module.hpp"

namespace weft::compiler {

/// A marker gets the host's address if the optimised kernel receives it. Any other marker only has to differ from the
/// rest, and becomes a constant of its own.
///
/// A table cannot hold the host's address, so it holds such a constant too, and a pointer that is loaded is translated.
void bind_function_addresses(Module& module, const KernelInfo& info);

}  // namespace weft::compiler
