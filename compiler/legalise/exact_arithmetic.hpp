// Gets the host's results from arithmetic that Vulkan and OpenCL leave loose.
#pragma once

#include "compiler/llvm.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

/// Returns the feature bits, among `exact_fma`, `exact_division` and `exact_double_division`, that would let a device
/// do some of the module's arithmetic natively.
std::uint64_t wanted_arithmetic(Module& module);

// The passes below call the device library for what a device with the variant's features would get wrong. The library
// must be linked afterwards.

/// Rounds quotients and roots correctly. With `exact_fma` the device's estimates are refined, and without it they guide
/// a long division.
void round_divisions_exactly(Function& function, const image::Variant& variant);
/// Emulates `fma`. Only the kernel's own calls are rounded exactly. The device library's calls get the cheapest form
/// that their accuracy allows.
void emulate_multiply_adds(Function& function, const image::Variant& variant);

}  // namespace weft::compiler
