// Loops that wait for another thread to write memory.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// The atomic and volatile reads in loops on which some branch depends.
SmallVector<Instruction*> polls_of(Function& function);

/// Whether such a read may keep its loop going until another thread writes. Drawing a ticket and retrying an update
/// both end whatever other threads do.
bool may_wait(const Instruction* poll);

/// Adds code that runs on every `period`th turn of each loop whose end depends on an atomic or
/// volatile read. `period` is a power of two.
void add_to_polling_loops(Function& function, unsigned period, function_ref<void(IRBuilderBase&)> build);

}  // namespace weft::compiler
