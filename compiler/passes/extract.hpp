// Takes a kernel out of host IR.
#pragma once

#include "compiler/passes/optimiser.hpp"
#include "compiler/passes/source_map.hpp"

namespace weft::compiler {

struct ExtractedKernel {
  /// Target-neutral: one entry function with its callees inlined, markers, constants and shared variables.
  std::unique_ptr<Module> module;
  std::string name;
  Type* argument_type = nullptr;  ///< of the argument block, as Clang laid it out
};

/// `host_entry` is an instance of `weft::detail::entry`. What no device can run is still in the
/// result, since a branch on the target may yet remove it.
ExtractedKernel extract_kernel(Function& host_entry, bool contract, const SourceMap& sources, Optimiser& optimiser);

}  // namespace weft::compiler
