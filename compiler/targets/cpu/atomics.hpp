// Atomic operations of a vector of threads.
#pragma once

#include "compiler/targets/cpu/lanes.hpp"

namespace weft::compiler {

/// Vectorises an atomic access. Lanes that update one address are combined into one update where the operation allows,
/// and are otherwise serialised.
Lanes::Forms translate_atomic(Lanes& lanes, Instruction& access);

/// Marks the atomics on shared memory, and those of group scope or narrower, while their addresses can still be traced.
/// A group runs on one core, so these need be atomic only among its own lanes.
void mark_local_atomics(Function& function);
/// Turns the atomics that `mark_local_atomics` marked into plain accesses.
void lower_local_atomics(Function& function);

}  // namespace weft::compiler
