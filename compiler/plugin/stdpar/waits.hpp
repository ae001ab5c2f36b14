// Lets a chain of the standard's parallel algorithms run without a wait after each call.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Moves each call of `abi::settle` in the optimised host code as far forward as it can go: up to a call, a return, an
/// atomic access, or a loop that offloads nothing. It passes further offloaded calls, which the queue orders, and
/// accesses to the stack and to globals, of which kernels have copies. Any other access first asks the runtime whether
/// it must wait.
///
///   before:  offload(a);  settle();  n = *p;                     offload(b);  settle();  return
///   after:   offload(a);             settle_for_read(p); n = *p; offload(b);  settle();  return
///
/// Returns whether the module has changed.
bool defer_waits(Module& host);

}  // namespace weft::compiler
