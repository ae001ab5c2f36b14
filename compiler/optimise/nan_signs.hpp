// In C++, negation and fabs change the sign bit and no other. A GPU's may give any NaN for a NaN.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Does them on the bits wherever the bits of the result may be seen. Arithmetic keeps the GPU's own,
/// which cost nothing there. InstCombine undoes this, so it must run after the last optimisation.
///
///   before:  %n = fneg float %x       after:  %n = bitcast (xor (bitcast %x), 0x80000000)
///            store float %n, ptr %p           store float %n, ptr %p
void keep_nan_signs(Function& function);

using MakeMask = function_ref<Value*(IRBuilderBase&, const APInt& bits)>;

/// As `keep_nan_signs`, for a back end that must not see the masks.
void keep_nan_signs_with(Function& function, MakeMask mask_of);

}  // namespace weft::compiler
