// The PTX instructions that stand for markers, atomics and mathematics.
#pragma once

#include "compiler/passes/library.hpp"

namespace weft::compiler {

inline constexpr unsigned warp_size = 32;

/// `context` is the address of the `LaunchContext`, if the kernel takes one.
void lower_cuda_markers(Function& entry, Value* context);

/// Gives atomics the device's scope, and spells as fences the orders that LLVM would drop or refuse.
void lower_atomics(Function& entry, unsigned version);

/// Uses the special-function unit where it is as accurate as a library, or where -ffast-math allows
/// it, and links the library for the rest.
void link_mathematics(Module& module, Library& library, Optimiser& optimiser);

}  // namespace weft::compiler
