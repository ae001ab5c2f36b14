// Simplifies a specialised kernel until it holds only what it really uses, and checks that this is legal.
//
// What no device can run is an error only if it survives, since libraries hold such code for cases that never arise.
#pragma once

#include "compiler/ir/diagnostics.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/optimiser.hpp"
#include "compiler/link/library.hpp"
#include "compiler/lower/reflection.hpp"
#include "compiler/pipeline/pass.hpp"

namespace weft::compiler {

/// The fact that lists what was illegal before optimising, which may lose source lines.
struct EarlyViolations {
  std::vector<Diagnostic> violations;

  void fields(auto& visit) { visit("violations", violations); }
};

/// Simplifies the kernel without the kernel library's code for groups that lack some threads. If the result's threads
/// do not provably reach each collective together, it simplifies the kernel again with that code, and notes in
/// `KernelInfo::is_convergent` that it did.
Versions simplify_for_whole_groups(std::unique_ptr<Module> written, Library& library, Optimiser& optimiser,
                                   Diagnostics& diagnostics);

/// The pipeline that `simplify_for_whole_groups` runs on each attempt.
Pipeline simplification_pipeline();

/// Reports what no device can run, and the use of groups in the body of a `for_each`.
void check_legality(Module& module, const Declarations& declared, const EarlyViolations& early, Library& library,
                    Diagnostics& diagnostics);

/// Prints the module if -weft-print-portable is given.
void print_portable(Module& module, const KernelInfo& info);

}  // namespace weft::compiler
