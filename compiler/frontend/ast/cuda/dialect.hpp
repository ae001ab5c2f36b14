// Has Clang parse a file as CUDA, and then generate code for it as plain C++.
#pragma once

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>

namespace weft::frontend {

/// If weft++ has marked the file as CUDA, turns the dialect on, and returns a consumer that must run before all others.
/// Otherwise it returns null.
std::unique_ptr<clang::ASTConsumer> start_cuda_dialect(clang::CompilerInstance& compiler);

}  // namespace weft::frontend
