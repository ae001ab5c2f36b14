// In C++, negation and fabs change the sign bit and no other. A GPU's instructions may turn a NaN into any other NaN.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Rewrites negation and fabs as integer operations wherever the result's bits may be observed. A result that only
/// feeds arithmetic keeps the GPU's instruction, which is free there. InstCombine undoes this, so it must run after the
/// last optimisation.
///
///   before:  %n = fneg float %x       after:  %n = bitcast (xor (bitcast %x), 0x80000000)
///            store float %n, ptr %p           store float %n, ptr %p
void keep_nan_signs(Function& function);

using MakeMask = function_ref<Value*(IRBuilderBase&, const APInt& bits)>;

/// Does what `keep_nan_signs` does, with masks built by `mask_of`, for a back end that must not see their values.
void keep_nan_signs_with(Function& function, MakeMask mask_of);

}  // namespace weft::compiler
