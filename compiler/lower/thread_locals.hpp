// `thread_local` variables. Each of a kernel's threads is a new thread, and has its own.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Returns the `thread_local` variables whose first value is a constant.
SmallVector<GlobalVariable*> thread_locals_in(Module& module);

/// Makes each of those a variable of the entry. Expects an inlined entry.
///
///   before:  @depth = global i32 7 "weft.thread_local"
///   after:   %depth = alloca i32
///            store i32 7, ptr %depth
void localise_thread_locals(Function& entry);

/// Refuses the uses of the other `thread_local` variables that are left after simplification.
void refuse_thread_locals(Module& module);

}  // namespace weft::compiler
