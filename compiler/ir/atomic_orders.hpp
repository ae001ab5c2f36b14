// The orders and scopes of atomic accesses and fences.
#pragma once

#include "compiler/llvm.hpp"

#include <weft/contract/operands.hpp>

namespace weft::compiler {

AtomicOrdering order_of(const Instruction& atomic);

/// Returns the scope of an atomic access or fence. A signal fence, which constrains only the compiler, counts as
/// subgroup scope, and system scope counts as the device's.
scope scope_of(const Instruction& atomic);
/// Whether the scope is the system's, for the targets that tell it from the device's.
bool reaches_system(const Instruction& atomic);
void set_scope(Instruction& atomic, scope threads);

/// Makes an atomic access relaxed, and expresses its memory order with fences.
///
///   before:  atomicrmw add ptr %p, i32 1 acq_rel
///   after:   fence release;  atomicrmw add ptr %p, i32 1 monotonic;  fence acquire
void spell_order_as_fences(Instruction& access);

/// Makes an atomic access non-atomic. GPUs have no atomics on a thread's private variables.
void make_plain(Instruction& access);

}  // namespace weft::compiler
