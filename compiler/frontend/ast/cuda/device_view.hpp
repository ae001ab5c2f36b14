// The second parse of a CUDA file that tests `__CUDA_ARCH__`.
#pragma once

#include <clang/Frontend/CompilerInstance.h>

namespace weft::frontend {

/// Whether this compiler is itself running the second parse.
bool is_device_view(const clang::CompilerInstance& compiler);

/// Whether the file that has just been parsed may be different with `__CUDA_ARCH__` defined.
bool needs_device_view(clang::CompilerInstance& compiler);

/// Compiles the file again with `__CUDA_ARCH__` defined, and returns its unoptimised bitcode. After an error, which it
/// reports, it returns an empty string.
std::string compile_device_view(clang::CompilerInstance& compiler, unsigned architecture);

}  // namespace weft::frontend
