// Subgroups of the size that a kernel has fixed, on a device whose own have another size.
#pragma once

#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/optimiser.hpp"

namespace weft::compiler {

/// Makes `subgroup_size` the size that the kernel has fixed, if any. In an emulated subgroup, `subgroup_lane` then
/// comes from the thread's rank.
void fold_subgroup_size(Function& entry, const KernelInfo& info);

/// Exchanges the subgroups' values through shared memory, and predicates the kernel so that the whole group reaches the
/// barriers which that takes.
///
///   before:  x = shuffle(word, lane);
///   after:   words[rank] = word;  barrier();  x = words[first + lane];  barrier();
///
/// Expects all lanes of a subgroup to reach each of its collectives together.
void emulate_subgroups(Function& entry, const KernelInfo& info, const image::Variant& variant, Optimiser& optimiser);

}  // namespace weft::compiler
