// Keeps the linker from merging inline functions that launch different builds of a kernel.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// The linker keeps one copy of an inline function or template, and with it one file's targets and flags. So each one
/// that leads to a launch gets a hash of the images that it leads to into its name:
///
///   before:  define linkonce_odr void @"weft::reduce<int>"(...)
///   after:   define linkonce_odr void @"weft::reduce<int>.weft.8120553391"(...)
///
/// Files that compile the same kernels still share one function. An explicit instantiation also keeps its old name, for
/// the files that only declare it. `images` are the variables that hold the file's kernels, named by their contents.
void name_launchers_after_images(Module& host, ArrayRef<GlobalVariable*> images);

}  // namespace weft::compiler
