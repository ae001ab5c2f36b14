// Atomic operations of a vector of threads.
#pragma once

#include "compiler/targets/cpu/lanes.hpp"

namespace weft::compiler {

/// Lanes that update one address do so once for them all, where the operation allows. Others take turns.
Lanes::Forms translate_atomic(Lanes& lanes, Instruction& access);

/// A group runs on one core, so its atomics on shared memory, and those of its own scope, need be atomic only among
/// its own lanes. The first pass marks them, while their addresses can still be traced; the second makes them plain.
void mark_local_atomics(Function& function);
void lower_local_atomics(Function& function);

}  // namespace weft::compiler
