// The pass that Clang runs on every translation unit.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

struct Options {
  std::string targets;    ///< as --weft-targets gives them
  std::string ir_folder;  ///< where to save each kernel at the source stage, if anywhere
  bool host_never_unrolls = false;
};

/// Compiles each kernel that the host module launches, and puts its image in the module.
///
///   before:  %code = call ptr @"weft::detail::builtin::kernel"(ptr @entry, i64 24, i64 8, ...)
///   after:   @weft.image.<hash> = constant [N x i8] ...
///            @weft.kernel.<hash> = global { ptr @weft.image.<hash>, ptr null, ... }      ; this is %code
///
/// Names come from the contents, so the linker merges equal kernels. A kernel that needs other files is left to the
/// link step, for which every module also keeps its own IR. Errors go to Clang. Expects a module that no other pass
/// has touched. Returns whether the module changed.
bool embed_kernels(Module& host, const Options& options);

}  // namespace weft::compiler
