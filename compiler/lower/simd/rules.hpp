// The tables that say how each family of intrinsics is computed.
#pragma once

#include "compiler/lower/simd/operation.hpp"

namespace weft::compiler::simd {

struct Rule {
  /// A regular expression for the whole of `Operation::name`.
  StringLiteral pattern;
  /// Returns the result, or `Operation::done()` if there is none. Returns null if this call has no equivalent.
  Value* (*lower)(Operation&);
};

using Rules = ArrayRef<Rule>;

Rules generic_rules();
Rules bit_rules();
Rules x86_float_rules();
Rules x86_conversion_rules();
Rules x86_integer_rules();
Rules x86_shuffle_rules();
Rules x86_memory_rules();
Rules x86_string_rules();
Rules neon_float_rules();
Rules neon_estimate_rules();
Rules neon_integer_rules();
Rules neon_memory_rules();

/// Rewrites a cast to or from a vector of `i1` with shifts. The optimiser would otherwise fold it into loads and stores
/// of single bits.
void expand_cast_of_bits(BitCastInst& conversion);

/// Rewrites inline assembly that is a hint, a fence, `cpuid` or one instruction of vector arithmetic.
void lower_host_assembly(CallInst& call);

}  // namespace weft::compiler::simd
