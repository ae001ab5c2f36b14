// What a compile does with a kernel that only the link step can finish.
#pragma once

#include "compiler/driver/kernel_compiler.hpp"

namespace weft::compiler {

/// Whether the kernel needs a definition that another file may have. It then has no image yet.
bool is_open(const CompiledKernel& compiled);

/// Whether the kernel is open, or has a provisional image because other files may add to what it can call.
bool is_unfinished(const CompiledKernel& compiled);

/// Leaves out the errors that other files may put right. The link step reports those that remain.
Diagnostics compile_time_diagnostics(const CompiledKernel& compiled);

/// Returns the `abi::kernel` that the link step will define as `symbol`. With a provisional `image` it is a weak
/// definition, and otherwise a declaration.
GlobalVariable& leave_to_link_step(Module& host, StringRef symbol, const CompiledKernel& compiled,
                                   GlobalVariable* image);

}  // namespace weft::compiler
