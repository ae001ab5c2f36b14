// WGSL lets a driver reassociate, fuse, and assume that no NaN, infinity or negative zero occurs. It has no way to ask
// for more, so these passes hide from the driver what it would need to know.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Tests for NaN by its bits, and spells out the minima and maxima that may meet one.
void test_nans_by_bits(Function& function);

/// SwiftShader rounds twice when it converts a word of 2^31 or more to `float`. This converts half the word, with a
/// sticky bit, and then raises the exponent.
void halve_large_conversions(Function& function);

/// Hides each zero, infinity, NaN and denormal that is a constant. Also hides each result that a driver might combine
/// with the next operation in a way that the kernel has not allowed.
///
///   before:  %t = fadd float %s, %y;  %c = fsub float %t, %s
///   after:   %t = fadd float %s, %y;  %c = fsub float (%t ^ opaque_zero()), %s
void hide_float_algebra(Function& function);

}  // namespace weft::compiler
