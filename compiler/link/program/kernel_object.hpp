// Makes the object file through which the link step hands finished kernels to the linker.
#pragma once

#include "compiler/link/program/program.hpp"

namespace weft::compiler {

/// Compiles a module from `merge_program` that has since gained kernels, whose symbols start with "weft.". The object
/// holds only those and what they name. Whatever the program's own objects define becomes a reference. What the host's
/// optimiser has dropped, such as an inline vtable that only a kernel stores, is compiled here, so that it has an
/// address that the host can use.
Expected<std::string> compile_kernel_object(Module& host, const Program& program);

}  // namespace weft::compiler
