// The PTX instructions that stand for builtins, atomics and mathematics.
#pragma once

#include "compiler/ir/optimiser.hpp"
#include "compiler/link/library.hpp"

namespace weft::compiler {

inline constexpr unsigned warp_size = 32;

/// Lowers the builtins to NVVM intrinsics. The entry's second parameter must be the `LaunchContext`, if the kernel
/// reads that.
void lower_cuda_builtins(Function& entry);

/// Builds the PTX instruction for a `sample_texture`, `load_texel` or `store_texel` builtin, and returns its result.
Value* access_cuda_texture(IRBuilderBase& builder, const CallInst& access);

/// Gives atomics PTX's scopes, and spells as fences the orders that LLVM would drop.
void lower_cuda_atomics(Function& entry);
/// Expresses every atomic's memory order with fences, since PTX has no memory orders before sm_70.
void spell_all_orders_as_fences(Function& entry);

/// Uses the special-function unit where it is as accurate as a library, or where -ffast-math allows
/// it, and links the library for the rest.
void link_cuda_mathematics(Module& module, Library& library, Optimiser& optimiser);

}  // namespace weft::compiler
