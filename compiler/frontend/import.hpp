// The C++ front end: takes kernels out of the IR that Clang made for the host.
#pragma once

#include "compiler/frontend/debug_information.hpp"
#include "compiler/frontend/host_callees.hpp"
#include "compiler/ir/kernel_file.hpp"
#include "compiler/ir/kernel_module.hpp"

namespace weft::compiler {

/// Whether the file is compiled with -g, and does not merely keep its lines for messages.
bool has_debug_information(const Module& host);

/// Whether an instance of `weft::detail::entry` is part of one of the standard's parallel algorithms.
bool is_optional(const Function& host_entry);

class CxxFrontEnd {
 public:
  struct Options {
    bool for_debugger = false;
    bool host_never_unrolls = false;  ///< as at -O1, where Clang disables unrolling on every loop
  };

  CxxFrontEnd(Module& host, Options options)
      : host_(host),
        options_(options),
        lines_(host.getContext()),
        debug_information_(host),
        callees_(host, false),
        callees_with_heap_(host, true) {}

  /// Imports one kernel at the source stage. `host_entry` is an instance of `weft::detail::entry`, whose argument block
  /// has the given size and alignment. Code that no device can run stays in the result, since a branch on the target
  /// may yet remove it.
  KernelSource import_kernel(Function& host_entry, std::uint64_t argument_bytes, std::uint64_t argument_alignment);

 private:
  std::unique_ptr<Module> import(Function& host_entry, const KernelInfo& info);

  Module& host_;
  Options options_;
  LineTables lines_;
  FullDebugInformation debug_information_;
  HostCallees callees_, callees_with_heap_;
};

}  // namespace weft::compiler
