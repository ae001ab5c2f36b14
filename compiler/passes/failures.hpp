// What a thread does when it fails.
#pragma once

#include "compiler/passes/print.hpp"
#include "compiler/passes/source_map.hpp"

namespace weft::compiler {

/// Turns each `fail` marker into a report and a `leave` marker. A loop that polls memory may be
/// waiting for the failed thread, so it watches the report and leaves too.
///
///   before:  if (bad) fail("text");        while (!ready.load()) {}
///   after:   if (bad) { report(index of "text"); leave; }
///            while (!ready.load()) { now and then: if (this launch has failed) leave; }
///
/// Says whether the kernel can fail; if not, it is unchanged. The result needs `Library::link_reporting`.
bool lower_failures(Function& entry, Texts& texts, const SourceMap& sources);

}  // namespace weft::compiler
