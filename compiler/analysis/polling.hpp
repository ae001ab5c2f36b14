// Loops that wait for another thread to write memory.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// The atomic and volatile reads in loops on which some branch depends.
SmallVector<Instruction*> polls_of(Function& function);

/// Whether a read from `polls_of` may keep its loop spinning until another thread writes. A fetch-and-add of a ticket
/// and a compare-exchange retry loop both end whatever other threads do.
bool may_wait(const Instruction* poll);

/// Adds code that runs on every `period`th iteration of each loop whose end depends on an atomic or volatile read.
/// `period` must be a power of two.
void add_to_polling_loops(Function& function, unsigned period, function_ref<void(IRBuilderBase&)> build);

}  // namespace weft::compiler
