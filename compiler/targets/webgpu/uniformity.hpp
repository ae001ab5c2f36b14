// WGSL allows a barrier only where its own analysis finds that all threads arrive together. They do arrive together,
// but that analysis trusts no load from memory that may change, and no variable that a divergent branch assigns.
#pragma once

#include "compiler/emit/structured_form.hpp"

namespace weft::compiler {

/// Makes all paths of a kernel with barriers end in one return. WGSL takes everything after an early return to be
/// divergent, even in another branch.
void join_returns(Function& entry);

/// Returns the `if` statements that decide whether a barrier is reached, and whose conditions WGSL cannot prove
/// uniform. Their threads must first agree on the condition through shared memory.
DenseSet<const Statement*> find_unproven_conditions(const Sequence& body);

}  // namespace weft::compiler
