// One barrier in place of all of a kernel's barriers, for a driver that copes badly with barriers that may be skipped.
#pragma once

#include "compiler/ir/optimiser.hpp"

namespace weft::compiler {

/// Every barrier, return and failure becomes a visit to one unified barrier:
///
///   wait:  barrier();  read failed;  barrier();
///          if (failed || next is the return) return;
///          goto next;
///
/// Values cross it in one private array, at an index that has an `opaque_zero` added, so that a driver sees no web of
/// phis. Removes the `thread_exit` builtins. Expects a convergent kernel whose only collectives are plain barriers.
void unify_barriers(Function& entry, Optimiser& optimiser);

}  // namespace weft::compiler
