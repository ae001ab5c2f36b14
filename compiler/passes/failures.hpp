// What a thread does when it fails.
#pragma once

#include "compiler/passes/print.hpp"
#include "compiler/passes/source_map.hpp"

namespace weft::compiler {

/// Turns each `fail` marker into a report and a return, for targets where a thread that has returned
/// no longer counts at barriers.
///
/// The others of its group must not go on with what it never gave them, so it also sets a flag in
/// shared memory, which they test after each barrier and collective. Polling loops watch the report.
///
///   before:  if (bad) fail("text");  barrier();  use(tile);
///   after:   failed = 0;  barrier();
///            if (bad) { report(index of "text"); failed = 1; return; }
///            barrier();  if (failed) return;  use(tile);
///
/// Says whether the kernel can fail; if not, it is unchanged. The result needs `Library::link_reporting`.
bool lower_failures(Function& entry, Texts& texts, const SourceMap& sources);

}  // namespace weft::compiler
