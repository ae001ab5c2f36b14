// The functions of <cmath> that take more than an instruction.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

struct MathFunction {
  StringRef name;        ///< without a suffix for its type, as OpenCL C calls it
  StringRef parameters;  ///< 'x' for the floating-point type, 'i' for int; '*' makes the next a pointer
  bool single;           ///< float, as opposed to double
};

/// Takes a C name: "sinf", "pow".
std::optional<MathFunction> find_math_function(StringRef symbol);

/// Turns LLVM's own forms of these functions back into calls by C name, which is all that a library has.
///
///   before:  %y = call float @llvm.sin.f32(float %x)      %r = frem double %a, %b
///   after:   %y = call float @sinf(float %x)              %r = call double @fmod(double %a, double %b)
void name_math_calls(Function& function);

/// Computes calls such as `logl(2.0L)`, which LLVM leaves alone and no device can make. Also rids
/// `nexttoward` of its `long double`, where that came from a narrower type.
void fold_long_double_calls(Function& function);

/// What a call of `llvm.fma` needs from a device that has no such instruction. Its `!fpmath` says which.
enum class Fusion : std::uint8_t {
  exact,
  nearly_exact,  ///< the whole product counts, but not the last bit of the result
  optional,
};

Fusion fusion_of(const CallInst& multiply_add);

/// Turns the calls that devicelib/math/operations.hpp declares into instructions, with their `!fpmath`.
void lower_library_operations(Function& function);

}  // namespace weft::compiler
