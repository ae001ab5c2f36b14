// Old CUDA code passes values between the lanes of a warp through `volatile` shared memory, with no barrier.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// In a kernel with the `lockstep_warps` builtin, puts a barrier for the active lanes of a subgroup of 32 on both sides
/// of each volatile store to shared memory. NVIDIA's cards need none.
void keep_warps_in_lockstep(Function& entry);

}  // namespace weft::compiler
