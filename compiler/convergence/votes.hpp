// A barrier that counts votes, for the targets that have no such instruction.
#pragma once

#include "compiler/ir/optimiser.hpp"

namespace weft::compiler {

/// Replaces each `barrier_any` builtin with one barrier and two words of shared memory. Votes are numbered and use the
/// words in turn, so no word is written while a slow thread still reads it, and none has to be cleared.
///
///   before:  any = barrier_any(flag);
///   after:   ++n;  if (flag) words[n % 2] = n;  barrier();  any = words[n % 2] == n;
///
/// Expects all threads of a group to execute every vote.
void expand_barrier_votes(Function& entry, Optimiser& optimiser);

}  // namespace weft::compiler
