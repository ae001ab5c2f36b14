// PoCL's time to find the uniform values of a kernel with barriers grows far faster than the number of its phis.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Moves the phis of a kernel that has very many into one array, at an index that has an `opaque_zero` added. PoCL then
/// builds the kernel in seconds and not minutes.
///
///   before:  %x = phi i32 [ %a, %left ], [ %b, %right ]
///   after:   left: store volatile %a, %slot;  right: store volatile %b, %slot;  %x = load volatile %slot
void keep_merges_in_memory(Function& entry);

}  // namespace weft::compiler
