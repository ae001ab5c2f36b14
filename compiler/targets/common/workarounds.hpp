// The workarounds that several targets need, and the helpers that most workarounds use. Each target's workarounds
// folder lists those that it applies. A bug is NVIDIA's, as of driver 580, unless its comment names another vendor.
//
// An `opaque_zero` builtin is a zero that no driver can constant-fold. Mixed into an operand, it hides a pattern:
//
//   before:  %count = ctpop(zext i8 %byte)
//   after:   %count = ctpop(zext i8 %byte ^ opaque_zero())
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Returns the operand to hide, if the instruction is part of the pattern of one bug; else null.
using PatternRule = Use* (*)(Instruction&);

/// XORs an opaque zero into each operand that a rule returns. Integers must have been legalised. A function without the
/// patterns is unchanged.
void hide_patterns(Function& function, ArrayRef<PatternRule> rules);

/// Whether 16 bits hold the value, with or without a sign.
bool is_short(const Value* value, const DataLayout& layout);

/// Whether `start`, or anything that `next` leads to from it, passes the test.
bool reaches(Value* start, function_ref<SmallVector<Value*>(Value*)> next, function_ref<bool(const Value*)> test);

/// Matches a 16-bit negation. Negating -32768 wrongly gives 32768 where the result is then sign-extended.
Use* short_negation(Instruction& instruction);

/// Returns the function's single `opaque_zero` builtin, which is created on first use.
Value* opaque_zero(Function& function);

/// Hides the constant zeros whose sign Mesa or PoCL would lose.
void hide_signed_zeros(Function& function);

/// If an iteration of a loop can skip all its exits, and their conditions are the same in every thread, ptxas takes
/// the threads to stay converged and gives them one counter. This mixes into each such condition a 32-bit zero,
/// which `varying_zero` must make seem to depend on the thread.
///
///   before:  for (;;) { if (own) { if (left == 0) break; --left; } ... }
///   after:   for (;;) { if (own) { if ((left == 0) != (zero != 0)) break; --left; } ... }
void vary_skipped_exits(Function& function, function_ref<Value*(IRBuilderBase&)> varying_zero);

}  // namespace weft::compiler
