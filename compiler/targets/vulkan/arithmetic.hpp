// Gets the host's results from arithmetic that Vulkan leaves loose, or that drivers get wrong.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// The sets of features that give different code, best first.
SmallVector<std::uint64_t> useful_feature_sets(Module& module);

/// Calls the support library for the arithmetic that a device with these features would get wrong.
void call_exact_forms(Function& function, std::uint64_t features);

/// Converts floating point to 64-bit integers a half at a time. Wherever NVIDIA's driver sees that only the
/// low half of a whole conversion is used, it converts to 32 bits instead, which saturates.
void split_long_conversions(Function& function);

}  // namespace weft::compiler
