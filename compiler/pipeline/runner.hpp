// Runs a pipeline under LLVM's pass manager, whose options such as -print-after-all therefore apply.
#pragma once

#include "compiler/ir/diagnostics.hpp"
#include "compiler/link/library.hpp"
#include "compiler/pipeline/pass.hpp"

namespace weft::compiler {

/// Returns the versions that reached the end of the pipeline or were finished before it. Stops at the first pass that
/// reports an error, and then returns none.
Versions run_pipeline(const Pipeline& pipeline, std::unique_ptr<Module> module, Library& library,
                      Diagnostics& diagnostics);

/// Whether the version needs no more passes, because it has been refused or already has its code.
bool is_finished(const Module& version);

/// Parses a comma-separated list of Weft's and LLVM's pass names.
Expected<Pipeline> parse_pipeline(StringRef text);

/// Writes one step on each line.
void print_pipeline(const Pipeline& pipeline, raw_ostream& out, unsigned depth = 0);

}  // namespace weft::compiler
