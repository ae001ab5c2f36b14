// Adds a fast path without predication, for the groups in which no thread returns early.
#pragma once

#include "compiler/ir/optimiser.hpp"

namespace weft::compiler {

/// If threads can diverge only before their first collective, copies the rest of the kernel for groups that still have
/// all their threads. Linearisation leaves that copy unchanged.
///
///   before:  if (i >= n) return;  rest();
///   after:   if (i >= n) return;  if (barrier_is_whole()) rest(); else rest();
void copy_for_whole_groups(Function& entry, Optimiser& optimiser);

}  // namespace weft::compiler
