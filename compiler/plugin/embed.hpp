// The pass that Clang runs on every translation unit.
#pragma once

#include "compiler/plugin/kernel_compiler.hpp"

namespace weft::compiler {

/// Compiles each kernel that the host module launches, and puts its image in the module.
///
///   before:  %code = call ptr @"weft::detail::marker::kernel"(ptr @entry, i64 24, i64 8, ...)
///   after:   @weft.image.<hash> = constant [N x i8] ...
///            @weft.kernel.<hash> = global { ptr @weft.image.<hash>, ptr null, ... }      ; this is %code
///
/// Names come from the contents, so the linker merges equal kernels. Errors go to Clang. Expects a
/// module that no other pass has touched. Says whether it changed.
bool embed_kernels(Module& host, const Options& options);

}  // namespace weft::compiler
