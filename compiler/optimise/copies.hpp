// Copies of whole objects, which Clang writes as memcpy.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Turns small copies between buffers and shared memory into the widest accesses that their alignment
/// allows. A back end would stop at eight bytes, and would not know that the source is constant.
///
///   before:  call void @llvm.memcpy(ptr align 16 %to, ptr align 16 %from, i64 16)
///   after:   %piece = load <4 x i32>, ptr %from, align 16
///            store <4 x i32> %piece, ptr %to, align 16
void expand_small_copies(Function& function);

/// Turns each long memcpy and memset into a loop of the widest accesses that its alignment allows. A GPU back end would
/// go byte by byte. Also expands every memmove.
void expand_long_copies(Function& function);

/// Turns every memcpy, memmove and memset into scalar accesses, in a loop if it is long.
void expand_all_copies(Function& function);

}  // namespace weft::compiler
