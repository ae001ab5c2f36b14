// Conversions that a driver gets wrong.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Converts floating point to 64-bit integers a half at a time. Wherever NVIDIA's driver sees that only the
/// low half of a whole conversion is used, it converts to 32 bits instead, which saturates.
void split_long_conversions(Function& function);

}  // namespace weft::compiler
