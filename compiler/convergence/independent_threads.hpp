// The body of a `for_each`, whose threads Weft groups as it likes.
#pragma once

#include "compiler/ir/diagnostics.hpp"

namespace weft::compiler {

/// The first use of a collective or of shared memory, if there is one. What it did would depend on the groups.
std::optional<Violation> find_use_of_groups(Function& entry);

}  // namespace weft::compiler
