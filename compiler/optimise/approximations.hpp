// The operations that `weft::fast` and -ffast-math allow a target to approximate.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

void allow_approximation(Function& function);

/// Carries out the builtin of this name, once the kernel is inlined.
void approximate_kernel(Module& module);

/// Builds the approximation of divide, sqrt, rsqrt, sin, cos, exp, exp2, log or log2. Returns null to keep the exact
/// operation.
using Approximate = function_ref<Value*(IRBuilderBase&, StringRef name, ArrayRef<Value*> operands)>;

/// Replaces each `float` operation that may be approximated with what `build` makes of it.
///
///   before:  %r = call afn float @llvm.sqrt.f32(float %x);  %y = fdiv afn float 1.0, %r
///   after:   %y = build("rsqrt", %x)
void use_approximations(Function& function, Approximate build);

}  // namespace weft::compiler
