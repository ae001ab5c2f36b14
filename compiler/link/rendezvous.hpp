// Lets the threads of a state machine meet at its collectives.
#pragma once

#include "compiler/ir/optimiser.hpp"

namespace weft::compiler {

/// Moves each collective out of the machine's loop, whose head is `head`, into a loop around it. Threads that have made
/// different numbers of calls since their last collective then still reach the next one together.
///
///   before:  loop { switch (state) { case a: f(); barrier(); g(); } }
///   after:   loop { loop { if (resume) g(); else switch (state) { case a: f(); exit the inner loop; } }
///                   barrier(); resume = true; }
///
/// A subgroup's collectives get a loop between the two, since one subgroup may skip them.
void add_rendezvous(Function& machine, BasicBlock& head, Optimiser& optimiser);

}  // namespace weft::compiler
