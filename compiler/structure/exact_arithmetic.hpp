// Gets the host's results from arithmetic that Vulkan and OpenCL leave loose.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Those of `exact_fma`, `exact_division` and `exact_double_division` that would let a device do some of the
/// module's arithmetic itself.
std::uint64_t wanted_arithmetic(Module& module);

// These two call the support library for what a device with `features` would get wrong. The caller links it.

/// With `exact_fma` the device's estimates are refined, and without it they guide a long division.
void round_divisions_exactly(Function& function, std::uint64_t features);
/// Only the kernel's own are rounded exactly. The library's cost as little as their accuracy allows.
void emulate_multiply_adds(Function& function, std::uint64_t features);

}  // namespace weft::compiler
