// Removes the copies of the argument block that passing by value makes.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Reads the argument block in place of each copy of it that nothing changes. An index would
/// otherwise make every thread keep its own copy in memory.
///
///   before:  memcpy(%copy, %arguments + 8, 256);  load (%copy + %i)
///   after:   load (%arguments + 8 + %i)
void read_arguments_in_place(Function& entry);

}  // namespace weft::compiler
