// Chooses between the host's C library and Weft's own.
#pragma once

#include "compiler/ir/optimiser.hpp"
#include "compiler/link/library.hpp"
#include "compiler/targets/cpu/step.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

/// Keeps `bfloat` values as integers, and computes with them in `float`. Even to select one, LLVM's back end would call
/// a function that the compiler's runtime library may lack.
void lower_bfloats(Function& function, Optimiser& optimiser);

/// Links Weft's library for each function that vector code can run. Scalar code calls the host's, and so does baseline
/// x86-64 for `double` and `pow`.
void link_cpu_mathematics(Module& module, const image::Variant& variant, const ThreadLayout& layout, Library& library,
                          Optimiser& optimiser);

}  // namespace weft::compiler
