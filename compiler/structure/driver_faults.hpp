// Keeps Vulkan and OpenCL compilers from the patterns that they get wrong: NVIDIA's, as of driver 580, unless a
// comment names another.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Mixes a `hidden_zero` marker into one operand of each such pattern, so that no driver recognises it.
///
///   before:  %count = ctpop(zext i8 %byte)
///   after:   %count = ctpop(zext i8 %byte ^ hidden_zero())
///
/// Both expect legal integers, and change no function that lacks the patterns.
void avoid_vulkan_faults(Function& function);
void avoid_opencl_faults(Function& function);

/// Whether the kernel loads from a buffer that may change. Once NVIDIA's OpenCL has merged such a load
/// with one through a `restrict` pointer, it takes both for unchanging. Expects resolved accesses.
bool loads_changing_buffer(Module& module);

}  // namespace weft::compiler
