// Reads the layout of the argument block from Clang's type for it.
#pragma once

#include "compiler/ir/argument_layout.hpp"

namespace weft::compiler {

/// Returns the layout of the argument block of `host_entry`, an instance of `weft::detail::entry`.
ArgumentLayout argument_layout_of(Function& host_entry);

}  // namespace weft::compiler
