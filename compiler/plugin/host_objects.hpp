// Tells the runtime where the host's variables and functions are that a kernel uses.
#pragma once

#include "compiler/driver/kernel_compiler.hpp"

namespace weft::compiler {

/// Defines a hidden variable of which the linker keeps one copy.
GlobalVariable* define_once(Module& host, const Twine& name, Constant* value, bool constant);

/// Builds a kernel's array of `abi::variable`. Returns null if the kernel uses nothing of the host's.
Constant* list_host_objects(Module& host, const CompiledKernel& compiled);

}  // namespace weft::compiler
