// Holds the values of a floating-point type that a device lacks in integers.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Picks some of the scalar floating-point types.
using FloatTypes = bool (*)(const Type*);

/// Whether a type is one of the `types`, or has one as a member.
bool contains_type(const Type* type, FloatTypes types);

/// Whether some instruction's operand or result contains one of the types.
bool computes_with(Module& module, FloatTypes types);

/// Replaces the types with integers of their size in memory: in values, signatures, variables and tables. Expects no
/// arithmetic on them.
///
///   before:  %x = load double, ptr %p      %y = phi { x86_fp80, i32 } ...
///   after:   %x = load i64, ptr %p         %y = phi { i128, i32 } ...
void keep_as_bits(Module& module, FloatTypes types);

/// Converts a floating-point value to the integer that holds it, or such an integer to `type`. Other values stay.
Value* reinterpret_float(IRBuilderBase& builder, Value* value, Type* type);

/// The integer type that holds a floating-point type.
IntegerType* bits_type(const Type* type);

}  // namespace weft::compiler
