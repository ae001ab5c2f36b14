// Computes in software with the floating-point types that a device lacks.
#pragma once

#include "compiler/ir/diagnostics.hpp"
#include "compiler/legalise/floats_as_bits.hpp"

namespace weft::compiler {

/// Returns the name that the device library's functions for a floating-point type start with.
StringRef format_name(const Type* type);

/// Calls the function "<format>_<name>" of devicelib/math/soft_arithmetic.cpp, or one like it. That takes and returns
/// floating-point values as their bits.
Value* call_software(IRBuilderBase& builder, const Type* format, const Twine& name, Type* result,
                     ArrayRef<Value*> operands);

/// Replaces the arithmetic on the types with calls of the device library, which must be linked afterwards. Values keep
/// their types until `keep_as_bits`. Expects no vector arithmetic, and the functions of <cmath> to have their C names.
///
///   before:  %sum = fadd double %x, %y
///   after:   %sum = bitcast (call i64 @binary64_add(bitcast %x, bitcast %y)) to double
void soften_arithmetic(Function& function, FloatTypes types);

/// Makes the remark `what` once for each line of the user's that calls the software for one of the types.
void remark_on_software(Module& module, FloatTypes types, const Twine& what, Diagnostics& diagnostics);

}  // namespace weft::compiler
