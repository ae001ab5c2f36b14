// The variables that stand for a group's shared memory.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// A new shared variable, as a generic pointer. With `per_subgroup` it is an array of such elements.
Constant* create_shared(Module& module, std::uint64_t bytes, Align alignment, bool per_subgroup);

inline constexpr StringLiteral dynamic_shared_name = "weft_dynamic_shared";

/// The start of dynamic shared memory, as a generic pointer.
Constant* dynamic_shared(Module& module);

/// Returns the element size of an array that has one element per subgroup, and 0 for any other variable.
std::uint64_t bytes_per_subgroup(const GlobalVariable& variable);

/// Shrinks the arrays that have an element per subgroup, now that the target is known.
void size_subgroup_arrays(Module& module, unsigned subgroup_size);

/// The bytes that all static shared variables take when laid out together; at most 2^32 - 1.
std::uint32_t static_shared_bytes(Module& module);

/// Moves a kernel's shared variables into one arena, with dynamic shared memory behind them.
///
///   before:  @keys = addrspace(3) global [256 x i8], @sums = addrspace(3) global [32 x i8]
///   after:   keys at `arena` + 0, sums at `arena` + 256, dynamic memory at `arena` + 384
///
/// `arena` is a generic pointer, aligned to 1024, at the start of `entry`. Returns the offset of the
/// dynamic memory.
std::uint32_t pack_shared_memory(Function& entry, Value* arena);

}  // namespace weft::compiler
