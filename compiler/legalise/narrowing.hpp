// Keeps operations out of software where a narrower type may do them.
#pragma once

#include "compiler/legalise/floats_as_bits.hpp"

namespace weft::compiler {

/// Moves operations on the types to the type `narrow`, if their operands come from it or are constants. Without
/// -ffast-math it does so only for comparisons, whose results stay the same.
///
///   before:  fcmp olt double (fpext float %x), 0.1
///   after:   fcmp olt float %x, 0.100000001                ; the first float that is not below 0.1
void narrow_operations(Function& function, FloatTypes types, Type* narrow);

}  // namespace weft::compiler
