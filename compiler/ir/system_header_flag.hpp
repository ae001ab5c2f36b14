// How a kernel's line tables mark the functions of system headers.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Flag of a function's debug information. Clang sets it only on types.
inline constexpr DINode::DIFlags system_header_flag = DINode::FlagExportSymbols;

}  // namespace weft::compiler
