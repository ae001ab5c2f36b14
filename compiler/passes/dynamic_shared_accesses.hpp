// Which launches of a kernel cannot do without dynamic shared memory.
#pragma once

#include "compiler/llvm.hpp"
#include "image/kernel.hpp"

namespace weft::compiler {

/// For each access of dynamic shared memory that the grid's first thread is certain to make, the conditions on the
/// arguments under which it makes it:
///
///   if (global_id().x < n) dynamic_shared<int>()[local_id().x] = 1;      // gives: n is at least 1
///
/// An access that also depends on memory, on the grid or on the span's size is left out, so no valid launch is refused.
std::vector<std::vector<image::Guard>> find_dynamic_shared_accesses(Function& entry);

}  // namespace weft::compiler
