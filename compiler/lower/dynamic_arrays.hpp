// Local arrays whose size is known only at run time.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Turns each `alloca` that is not static into a piece of a small private array while that has room, and otherwise into
/// a block of the heap. `stackrestore` and the kernel's end free the blocks. The result needs `lower_heap`.
///
///   before:  %mark = stacksave;  %a = alloca i8, i64 %n;  ...  stackrestore %mark
///   after:   %mark = height;  %a = height + %n fits ? private + height : a new block;  height += %n;  ...
///            free the blocks at or above %mark;  height = %mark
void lower_dynamic_arrays(Function& entry);

}  // namespace weft::compiler
