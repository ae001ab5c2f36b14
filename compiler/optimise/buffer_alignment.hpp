// Wider accesses for the launches whose buffers start at aligned addresses, as nearly all do.
#pragma once

#include "compiler/llvm.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

/// Returns the offsets of the resources in which a thread's neighbouring accesses could merge, if the resource's
/// address were aligned.
std::vector<std::uint32_t> resources_worth_aligning(Function& entry, const image::Variant& variant);

/// Gives each access the alignment that follows from the variant's `aligned_resources`. It runs after unrolling.
///
///   before:  load float, ptr (%buffer + %i * 16), align 4
///   after:   load float, ptr (%buffer + %i * 16), align 16
void align_buffer_accesses(Function& entry, const image::Variant& variant);

}  // namespace weft::compiler
