// Checks the body of a `for_each`, whose threads Weft may group in any way.
#pragma once

#include "compiler/ir/diagnostics.hpp"

namespace weft::compiler {

/// Returns the first use of a collective or of shared memory, if any. Its behaviour would depend on the grouping.
std::optional<Violation> find_use_of_groups(Function& entry);

}  // namespace weft::compiler
