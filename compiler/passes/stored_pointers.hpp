// Whether a kernel's arguments name all the buffers that it can reach.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// False only if every address that it uses comes from its arguments, its context or its own objects.
bool may_follow_stored_pointers(Function& entry);

}  // namespace weft::compiler
