// The LLVM context and device library of one compiler job.
#pragma once

#include "compiler/ir/diagnostics.hpp"
#include "compiler/link/library.hpp"

namespace weft::compiler {

/// Each job has a context of its own, so that jobs can run at once and the order in which they run changes nothing.
struct Workspace {
  /// LLVM's own errors, such as those in inline assembly, go to `llvm_errors`.
  Workspace(const Triple& host, std::vector<Diagnostic>& llvm_errors) : library(context, host) {
    context.setDiscardValueNames(true);
    collect_llvm_errors(context, llvm_errors);
  }

  LLVMContext context;
  Library library;
};

}  // namespace weft::compiler
