// Metal has no double. A kernel may still move one, and widen a float for printf.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// The first instruction that does more than that, preferring one with a source line; or null.
const Instruction* find_double_arithmetic(Module& module);

/// Turns each double into its bits. Expects no aggregate or vector, and no double arithmetic.
///
///   before:  %wide = fpext float %x to double
///   after:   an i64 put together from the sign, exponent and fraction of %x
void keep_doubles_as_bits(Function& function);

}  // namespace weft::compiler
