// Takes the order, or all that is atomic, off an atomic access.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

///   before:  atomicrmw add ptr %p, i32 1 acq_rel
///   after:   fence release;  atomicrmw add ptr %p, i32 1 monotonic;  fence acquire
void spell_order_as_fences(Instruction& access, SyncScope::ID scope);

/// For a thread's own variables, on which GPUs have no atomics.
void make_plain(Instruction& access);

}  // namespace weft::compiler
