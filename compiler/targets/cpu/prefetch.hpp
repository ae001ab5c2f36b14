// Asks early for the memory that later vectors will want. The processor alone does not look far enough ahead.
#pragma once

#include "compiler/targets/cpu/lanes.hpp"

namespace weft::compiler {

/// Takes the scalar `address` of an access of consecutive elements in a buffer, and the bytes that a vector takes.
/// Outside loops it looks along the row, if that is where the next group goes on, and otherwise at that group's place.
/// In a striding loop it looks at the next turn's place.
void prefetch(Lanes& lanes, Value* address, std::int64_t bytes);

}  // namespace weft::compiler
