// Removes from a function what Clang put there for the host alone.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Strips target, optimisation and instrumentation attributes, type-based aliasing (kernels pun shared
/// memory), sanitizer checks, profiling hooks, prefetches, empty assembly and unwinding.
///
///   before:  invoke @f() to label %next unwind label %cleanup
///            br i1 %overflowed, label %handler, label %cont, !nosanitize
///   after:   call @f()
///            br label %cont
///
/// A call that a handler would have caught keeps `caught_metadata`.
void strip_host_ir(Function& function);

/// Returns what follows `prefix` in an annotation of a kernel's entry, or an empty string if there is no such
/// annotation.
StringRef annotation_of(Function& host_entry, StringRef prefix);

}  // namespace weft::compiler
