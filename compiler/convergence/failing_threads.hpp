// How the rest of a group stops when one of its threads has failed. They must not go on with what it
// never gave them. These passes remove the `thread_exit` builtins, and expect a convergent kernel (see
// returned_threads.hpp).
#pragma once

#include "compiler/ir/optimiser.hpp"

namespace weft::compiler {

/// For targets where a thread that has returned no longer counts at collectives.
///
///   before:  if (bad) leave;  barrier();  use(tile);
///   after:   failed = 0;  barrier();
///            if (bad) { failed = 1; return; }
///            barrier();  if (failed) return;  use(tile);
void exit_by_returning(Function& entry);

/// For targets where all threads must reach the same collective. A failed thread skips to the next one, where all vote.
///
///   before:  if (bad) { report(); leave; }  tile[t] = x;  barrier();  use(tile);
///   after:   if (!bad) tile[t] = x;
///            if (barrier_any(bad)) { if (bad) report(); return; }
///            use(tile);
///
/// It does not see collectives in assembly.
void exit_at_collectives(Function& entry, Optimiser& optimiser);

}  // namespace weft::compiler
