// Chooses between the host's C library and Weft's own.
#pragma once

#include "compiler/ir/optimiser.hpp"
#include "compiler/link/library.hpp"
#include "compiler/targets/cpu/step.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

/// Links Weft's library for each function that vector code can run. Scalar code calls the host's, and so does baseline
/// x86-64 for `double` and `pow`.
void link_cpu_mathematics(Module& module, const image::Variant& variant, const ThreadLayout& layout, Library& library,
                          Optimiser& optimiser);

}  // namespace weft::compiler
