// The host's SIMD intrinsics in kernels.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Rewrites the intrinsics of x86 and NEON, and inline assembly that is one such instruction, as generic IR with the
/// same results. Also expands the generic operations that LLVM's scalariser would leave: reductions, masked accesses,
/// and casts of vectors of bits. What has no rule stays, and is refused later unless it is dead.
///
///   before:  %m = call <4 x float> @llvm.x86.sse.min.ps(<4 x float> %a, <4 x float> %b)
///   after:   %less = fcmp olt <4 x float> %a, %b
///            %m = select <4 x i1> %less, <4 x float> %a, <4 x float> %b
void lower_host_simd(Module& module);

}  // namespace weft::compiler
