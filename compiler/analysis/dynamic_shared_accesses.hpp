// Which launches of a kernel cannot do without dynamic shared memory.
#pragma once

#include "compiler/llvm.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

/// Records in the variant, for each access of dynamic shared memory that the grid's first thread is certain to make,
/// the conditions on the arguments under which the access happens:
///
///   if (global_id().x < n) dynamic_shared<int>()[local_id().x] = 1;      // gives: n is at least 1
///
/// An access that also depends on memory, on the grid or on the span's size is left out, so no valid launch is refused.
void find_dynamic_shared_accesses(Function& entry, image::Variant& variant);

}  // namespace weft::compiler
