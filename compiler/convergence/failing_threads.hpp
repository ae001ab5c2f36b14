// Stops the rest of a group when one of its threads has failed, so that they do not use data that the failed thread
// never wrote. These passes remove the `thread_exit` builtins, and expect a convergent kernel (see
// returned_threads.hpp).
#pragma once

#include "compiler/ir/optimiser.hpp"

namespace weft::compiler {

/// Lowers `thread_exit` to a return, for targets where a thread that has returned no longer counts at collectives.
///
///   before:  if (bad) thread_exit();  barrier();  use(tile);
///   after:   failed = 0;  barrier();
///            if (bad) { failed = 1; return; }
///            barrier();  if (failed) return;  use(tile);
void exit_by_returning(Function& entry);

/// Lowers `thread_exit` for targets where all threads must reach the same collective. A failed thread skips to the next
/// collective, where all threads vote.
///
///   before:  if (bad) { report(); thread_exit(); }  tile[t] = x;  barrier();  use(tile);
///   after:   if (!bad) tile[t] = x;
///            if (barrier_any(bad)) { if (bad) report(); return; }
///            use(tile);
///
/// Collectives in inline assembly are not recognised.
void exit_at_collectives(Function& entry, Optimiser& optimiser);

}  // namespace weft::compiler
