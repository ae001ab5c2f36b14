// The file form of the kernel IR: LLVM bitcode, or its text. It is for the same build of Weft, unlike an image.
#pragma once

#include "compiler/llvm.hpp"

#include <llvm/Support/MemoryBufferRef.h>

namespace weft::compiler {

/// Returns bitcode that depends only on the kernel, and not on what else its context holds.
std::string save_kernel(Module& module);

/// Takes bitcode or text. The error says what is wrong, and for text where.
Expected<std::unique_ptr<Module>> load_kernel(MemoryBufferRef file, LLVMContext& context);

/// Takes what `save_kernel` returned.
std::unique_ptr<Module> load_kernel(StringRef bitcode, LLVMContext& context);

/// A kernel at the source stage, as `save_kernel` returns it.
struct KernelSource {
  std::string bitcode;
  std::string debuggable = {};  ///< with the host's full debug information, if that was asked for
};

}  // namespace weft::compiler
