// The orders and scopes of atomic accesses and fences.
#pragma once

#include "compiler/llvm.hpp"

#include <weft/contract/operands.hpp>

namespace weft::compiler {

AtomicOrdering order_of(const Instruction& atomic);

/// A signal fence, which orders nothing but the compiler, counts as the narrowest.
scope scope_of(const Instruction& atomic);
void set_scope(Instruction& atomic, scope threads);

///   before:  atomicrmw add ptr %p, i32 1 acq_rel
///   after:   fence release;  atomicrmw add ptr %p, i32 1 monotonic;  fence acquire
void spell_order_as_fences(Instruction& access);

/// For a thread's own variables, on which GPUs have no atomics.
void make_plain(Instruction& access);

}  // namespace weft::compiler
