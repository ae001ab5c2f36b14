// Takes the code that ends in a failure out of a kernel's control flow.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// The first thread of a group to fail stops the group there and then, so its way out needs no vectors, and
/// no other thread waits for it under a mask:
///
///   before:  if (bad) { report(i); leave; }  rest;
///   after:   if (bad) failure_path(i);       rest;
///
/// The call returns only as far as the optimiser knows; `stop_after_failures` ends that pretence.
/// Expects no switch, and no index builtin outside the entry block.
void outline_failure_paths(Function& function);

bool is_failure_path(const Function& function);

/// Has `stop` build a terminator after each such call.
void stop_after_failures(Function& function, function_ref<void(IRBuilderBase&)> stop);

}  // namespace weft::compiler
