// The functions of <cmath> that take more than an instruction.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

struct MathFunction {
  StringRef name;        ///< without a suffix for its type, as OpenCL C calls it
  StringRef parameters;  ///< 'x' for the floating-point type, 'i' for int; '*' makes the next a pointer
  bool single;           ///< float, as opposed to double
};

/// Looks up a function by its C name, such as "sinf" or "pow".
std::optional<MathFunction> find_math_function(StringRef symbol);

/// Turns LLVM's mathematics intrinsics and `frem` back into calls by C name, which a library can define.
///
///   before:  %y = call float @llvm.sin.f32(float %x)      %r = frem double %a, %b
///   after:   %y = call float @sinf(float %x)              %r = call double @fmod(double %a, double %b)
void name_math_calls(Function& function);

/// Folds calls such as `logl(2.0L)`, which LLVM leaves alone and no device can make. Also rewrites `nexttoward` without
/// `long double`, where that operand was widened from a narrower type.
void fold_long_double_calls(Function& function);

/// How accurately a device without FMA must emulate a call of `llvm.fma`. The call's `!fpmath` selects the level.
enum class Fusion : std::uint8_t {
  exact,
  nearly_exact,  ///< the product must be exact, but the result's last bit may be wrong
  optional,
};

Fusion fusion_of(const CallInst& multiply_add);

/// Turns the calls that devicelib/math/operations.hpp declares into instructions, with their `!fpmath`.
void lower_library_operations(Function& function);

}  // namespace weft::compiler
