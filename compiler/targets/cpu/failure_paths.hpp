// Takes the code that ends in a failure out of a kernel's control flow.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Outlines each path that ends in a failure. The first thread to fail stops its group at once, so its path needs no
/// vector code, and no other thread waits for it under a mask:
///
///   before:  if (bad) { report(i); thread_exit(); }  rest;
///   after:   if (bad) failure_path(i);       rest;
///
/// The optimiser sees a call that returns, until `stop_after_failures` adds the exit. Switches must have been lowered,
/// and index builtins must be in the entry block.
void outline_failure_paths(Function& function);

bool is_failure_path(const Function& function);

/// Calls `stop` to build a terminator after each call of an outlined failure path.
void stop_after_failures(Function& function, function_ref<void(IRBuilderBase&)> stop);

}  // namespace weft::compiler
