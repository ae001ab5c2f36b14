// Asks early for the memory that later vectors will want. The processor alone does not look far enough ahead.
#pragma once

#include "compiler/targets/cpu/access_motion.hpp"
#include "compiler/targets/cpu/lanes.hpp"

namespace weft::compiler {

/// Takes the scalar `address` of an access of consecutive elements in a buffer, and the bytes that a vector takes.
/// Outside loops it looks along the row, if that is where the next group goes on, and otherwise at that group's place.
/// In a striding loop it looks at the next turn's place.
void prefetch(Lanes& lanes, Value* address, const AccessMotion& motion, std::int64_t bytes);

/// For any load of a buffer in a loop with barriers: looks at each lane's place in the next turn. The whole group
/// computes in between, and would otherwise begin each turn by waiting for memory.
void prefetch_next_tile(Lanes& lanes, Value* address);

}  // namespace weft::compiler
