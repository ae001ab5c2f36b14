// The operations that `weft::fast` and -ffast-math allow a target to approximate.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Takes one of divide, sqrt, rsqrt, sin, cos, exp, exp2, log and log2. Gives null to leave it as it is.
using Approximate = function_ref<Value*(IRBuilderBase&, StringRef name, ArrayRef<Value*> operands)>;

/// Replaces each such operation on `float` with what `build` makes of it.
///
///   before:  %r = call afn float @llvm.sqrt.f32(float %x);  %y = fdiv afn float 1.0, %r
///   after:   %y = build("rsqrt", %x)
void use_approximations(Function& function, Approximate build);

}  // namespace weft::compiler
