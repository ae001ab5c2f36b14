// A kernel works on copies of the host's globals, so their addresses are not the host's. That shows only where the two
// share memory that holds pointers.
#pragma once

#include "compiler/ir/kernel_module.hpp"

namespace weft::compiler {

/// Refuses an optional kernel that stores a global's address, or compares it with a pointer that the host may have
/// made. Whether a pointer that is kept in a global leads to another is known only at the launch, so for those the pass
/// sets `HostAccess::exposes_pointers_of_globals`.
void refuse_exposed_globals(Function& entry, KernelInfo& info);

}  // namespace weft::compiler
