// Works around the bugs of LLVM 22's AMDGPU back end.
#pragma once

#include "compiler/targets/common/machine_workarounds.hpp"

namespace weft::compiler {

/// Puts a memory clobber after each acquire. A load that no store precedes goes through the scalar cache, which an
/// acquire does not invalidate. LLVM does not count a fence as such a store, though another group may have written
/// since.
void keep_later_loads_coherent(Function& entry);

ArrayRef<MachineWorkaround> amdgpu_workarounds();

}  // namespace weft::compiler
