// The values that a driver knows when it compiles a pipeline, although the shader does not spell them out.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Whether `value` is computed only from constants and the sizes of groups and subgroups.
bool is_specialised(const Value* value, unsigned depth = 12);

/// Whether a loop's header doubles or halves a counter between two such values, and so runs a few times.
bool counts_by_powers(const BasicBlock& header);

}  // namespace weft::compiler
