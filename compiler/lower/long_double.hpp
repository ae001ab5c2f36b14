// Runs `long double` and `__float128` in software, since no device has them.
#pragma once

#include "compiler/ir/diagnostics.hpp"
#include "compiler/link/library.hpp"

namespace weft::compiler {

/// Holds each long double in a 128-bit integer, with the host's encoding, and links software for its arithmetic and
/// its functions. That software stays calls. Expects a simplified kernel, in which constants have folded.
///
///   before:  %y = fmul x86_fp80 %x, %x
///   after:   %y = call i128 @multiply(i128 %x, i128 %x)
void lower_long_double(Module& module, Library& library, Optimiser& optimiser, Diagnostics& diagnostics);

}  // namespace weft::compiler
