// Takes a kernel out of host IR.
#pragma once

#include "compiler/passes/optimiser.hpp"
#include "compiler/passes/source_map.hpp"
#include "compiler/passes/variables.hpp"

namespace weft::compiler {

struct ExtractedKernel {
  /// Target-neutral: one entry function with its callees inlined, markers, constants and shared variables.
  std::unique_ptr<Module> module;
  std::string name;
  Type* argument_type = nullptr;     ///< of the argument block, as Clang laid it out
  std::uint64_t argument_bytes = 0;  ///< with the variables' slots
  std::vector<ProgramVariable> variables;
};

/// `host_entry` is an instance of `weft::detail::entry`. What no device can run is still in the
/// result, since a branch on the target may yet remove it. The host's `escaping` constants become variables.
ExtractedKernel extract_kernel(Function& host_entry, std::uint64_t argument_bytes, ArrayRef<GlobalVariable*> escaping,
                               const SourceMap& sources, Optimiser& optimiser);

}  // namespace weft::compiler
