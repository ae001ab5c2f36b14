// PoCL runs a group on a processor by wrapping the code between barriers in loops, and copes badly with a
// barrier that may be skipped. It copies all the code that follows, which doubles with each such barrier,
// and versions 5 and 6 crash on a value that comes from both sides. Those kernels get a variant for it.
#pragma once

#include "compiler/passes/optimiser.hpp"

namespace weft::compiler {

/// The kernel with subgroups of one thread, if its barriers should then go through `meet_through_memory`; or null.
std::unique_ptr<Module> copy_for_lockstep(Module& module, Optimiser& optimiser);

}  // namespace weft::compiler
