// The AMDGPU instructions and address spaces that stand for builtins, atomics, mathematics and variables.
#pragma once

#include "compiler/ir/optimiser.hpp"
#include "compiler/ir/profile.hpp"
#include "compiler/link/library.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

/// Lowers the builtins to AMDGPU intrinsics. The entry's second parameter must be the `RocmContext`.
void lower_rocm_builtins(Function& entry, const Profile& profile);

/// Gives atomics the device's scope, and tells LLVM that buffers are coarse-grained memory of this
/// device. It would otherwise turn many of them into compare-and-swap loops.
void lower_rocm_atomics(Function& entry);
/// Adds compare-and-swap loops for fine-grained memory, on a branch that a launch takes if its `RocmContext` asks. No
/// optimiser may follow, since it would merge the two.
void allow_fine_grained_memory(Function& entry);

/// Uses the back end's own exponentials and logarithms, which are HIP's too, and links the library
/// for the rest. Expects the portable data layout, since the library's variables are generic.
void link_rocm_mathematics(Module& module, Library& library, Optimiser& optimiser);

/// Moves allocas to the private address space and constants to the constant one, since AMDGPU has no generic variables.
///
///   before:  %v = alloca i32                      @table = constant ...
///   after:   %p = alloca i32, addrspace(5)        @table = addrspace(4) constant ...
///            %v = addrspacecast %p to ptr
void place_variables(Module& module);

/// Makes each product of matrices the MFMA or WMMA instructions of the variant's chips.
void lower_rocm_matrices(Function& entry, const image::Variant& variant);

}  // namespace weft::compiler
