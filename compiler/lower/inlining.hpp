// Makes a kernel one function, for targets that have no calls or that run faster without them.
#pragma once

#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/optimiser.hpp"
#include "compiler/pipeline/pass.hpp"

namespace weft::compiler {

/// Inlines all that the entry calls, as link/inliner.hpp describes. On the way it turns `throw` and `assert` into
/// failures, lets multiplies and adds fuse, and marks what the launched function only reads through `__restrict`.
///
///   before:  define void @weft_kernel(ptr %arguments) { call void @scale(ptr %p) }
///   after:   define void @weft_kernel(ptr %arguments) { the body of @scale }
///
/// Recursion and calls through pointers go as link/subroutines.hpp describes. If the copies of functions make the
/// kernel far larger than its source, it starts again, and keeps the large functions as subroutines.
Versions inline_calls(std::unique_ptr<Module> module, Optimiser& optimiser);

/// Tells LLVM the size and alignment of the argument block, and that nothing changes it. The optimiser then reads the
/// block in place, and not a copy of it.
void describe_argument_block(Function& entry, const KernelInfo& info);

}  // namespace weft::compiler
