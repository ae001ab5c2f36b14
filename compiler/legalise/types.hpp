// Reduces LLVM's types and operations to those that every shading language has.
#pragma once

#include "compiler/ir/profile.hpp"

namespace weft::compiler {

/// Expands each intrinsic into plain instructions, except these: fabs, floor, ceil, trunc, roundeven, sqrt, fma,
/// fmuladd, minnum and maxnum on floats; abs, min and max on 32 and 64 bits; ctlz and ctpop on 32 bits; and those that
/// copy or set memory. Also expands divisions of more than 64 bits.
void expand_intrinsics(Function& function);

/// Builds, in front of the call, what `expand_intrinsics` would first replace it with. Returns null if it would stay.
Value* expansion_of(IntrinsicInst& call);

/// Splits structures, arrays and vectors into scalars. Expects vector arithmetic to be scalarised.
///
/// A cmpxchg stays, with one extractvalue of the old value as its only user. So do a texture's four words, with
/// extractelements as their only users.
void flatten_aggregates(Function& function);

/// Keeps half and bfloat values as their bits, and computes with them in float.
///
///   before:  %sum = fadd half %a, %b
///   after:   %sum = float_to_half(fadd(half_to_float(%a), half_to_float(%b)))      ; an i16
///
/// The result needs `Library::link_c_library`. With `keep_half`, only bfloat changes.
void widen_small_floats(Function& function, bool keep_half);

/// Whether the module does arithmetic on `half`, and does not only move such values.
bool computes_with_half(Module& module);

/// Leaves in half only what every language rounds correctly: sums, differences and products, which
/// never fuse; signs, comparisons and conversions to and from floating point. The rest goes through
/// float. InstCombine undoes this, so it must run after the last optimisation.
void widen_inexact_half_operations(Function& function);

/// Leaves only i1, i32 and, up to the profile's widest integer, i64. An i8 or i16 remains only between a load and its
/// zext, or between a trunc and its store, where a bitcast of a half counts as either; an i1 only in logic, equality,
/// phis, selects and branches.
///
///   before:  %c = add i8 %a, %b                   %w = add i128 %x, %y
///   after:   %c = and (add i32 %a, %b), 255       two i64 additions and a carry
///
/// Expects no switch, and nothing for `expand_intrinsics` to do.
void legalise_integers(Function& function, const Profile& profile);

/// Turns each multiply and add that may fuse into llvm.fmuladd, so that the driver's own contraction can be turned off.
void form_multiply_adds(Function& function);

}  // namespace weft::compiler
