// The program's constants whose addresses pass from one kernel to another.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Each kernel has its own copy of a constant, which will not do if it stores the address in a buffer, or compares it
/// with one from there. Gives each such constant with the first instruction that does so. String literals and other
/// constants without an identity are left out.
MapVector<GlobalVariable*, Instruction*> find_escaping_constants(Function& entry);

/// Whether it holds no address, and no other constant holds its own.
bool stands_alone(const GlobalVariable& constant);

}  // namespace weft::compiler
