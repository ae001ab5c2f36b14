// Software prefetches for the memory that later vectors will access. The hardware prefetcher does not look far enough
// ahead.
#pragma once

#include "compiler/targets/cpu/access_motion.hpp"
#include "compiler/targets/cpu/lanes.hpp"

namespace weft::compiler {

/// Prefetches for a contiguous access of `bytes` at the scalar `address` in a buffer. Outside loops it prefetches
/// further along the row if the next group continues there, and otherwise at the next group's address. In a grid-stride
/// loop it prefetches the next iteration's address.
void prefetch(Lanes& lanes, Value* address, const AccessMotion& motion, std::int64_t bytes);

/// Prefetches each lane's address in the next iteration, for a load of a buffer in a loop with barriers. The whole
/// group computes in between, and would otherwise begin each iteration by waiting for memory.
void prefetch_next_tile(Lanes& lanes, Value* address);

}  // namespace weft::compiler
