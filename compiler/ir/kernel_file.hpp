// Saves and loads the kernel IR as LLVM bitcode or text. Unlike a compiled image, such a file is valid only for the
// same build of Weft.
#pragma once

#include "compiler/llvm.hpp"

#include <llvm/Support/MemoryBufferRef.h>

namespace weft::compiler {

/// Returns bitcode that depends only on the kernel, and not on what else its context holds.
std::string save_kernel(Module& module);

/// Loads a kernel from bitcode or textual IR. An error in text includes its line number.
Expected<std::unique_ptr<Module>> load_kernel(MemoryBufferRef file, LLVMContext& context);

/// Loads bitcode that `save_kernel` returned, which cannot fail.
std::unique_ptr<Module> load_kernel(StringRef bitcode, LLVMContext& context);

/// A kernel at the source stage, as `save_kernel` returns it.
struct KernelSource {
  std::string bitcode;
  std::string debuggable = {};  ///< with the host's full debug information, if that was asked for
};

}  // namespace weft::compiler
