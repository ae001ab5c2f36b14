// The attributes behind `__device__`, `__constant__`, `__shared__` and `__managed__`. On a function they mean nothing,
// since a kernel may call any function.
#pragma once

#include <clang/AST/Decl.h>

namespace weft::frontend {

/// Gives a variable the section that cuda_source.hpp describes. A constant needs none, since a kernel gets its value.
void place_in_space(clang::VarDecl& variable, llvm::StringRef space);

}  // namespace weft::frontend
