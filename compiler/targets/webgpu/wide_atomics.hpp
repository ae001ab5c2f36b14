// Atomic operations on 64 bits, from those on 32.
#pragma once

#include "compiler/legalise/gather_objects.hpp"

namespace weft::compiler {

/// Does each such operation under a sequence lock: a thread reads the lock, reads both words, and writes them only if
/// it can then advance the lock. A device runs one kernel at a time, so each has its own locks, behind its constants.
///
/// If all of them only add, and none looks at the sum, each becomes two additions with a carry and needs no lock.
void emulate_wide_atomics(Function& entry, ConstantBlock& constants);

}  // namespace weft::compiler
