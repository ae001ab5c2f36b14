// How the rest of a group stops when one of its threads has failed. They must not go on with what it
// never gave them. These passes remove the `leave` markers.
#pragma once

#include "compiler/passes/optimiser.hpp"

namespace weft::compiler {

/// For targets where a thread that has returned no longer counts at barriers.
///
///   before:  if (bad) leave;  barrier();  use(tile);
///   after:   failed = 0;  barrier();
///            if (bad) { failed = 1; return; }
///            barrier();  if (failed) return;  use(tile);
void leave_by_returning(Function& entry);

/// For targets where all threads must reach the same barrier. Every barrier, collective and return
/// becomes a visit to one meeting place, which a failed thread can reach without knowing the way:
///
///   meet:  if (next is a collective) busy = ++round;
///          barrier();  read failed and busy;  barrier();
///          if (failed) return;
///          if (some subgroup is busy, and next is not a collective) goto meet;
///          goto next;
void leave_together(Function& entry, Optimiser& optimiser);

/// The same for any kernel with barriers, whether or not it can fail. Values cross the meeting place in
/// one private array, at an index that has a `hidden_zero` added, so that a driver sees no web of phis.
void meet_through_memory(Function& entry, Optimiser& optimiser);

}  // namespace weft::compiler
