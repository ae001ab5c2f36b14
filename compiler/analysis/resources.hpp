// Which bytes of its argument block a kernel uses to reach buffers.
#pragma once

#include "compiler/ir/argument_layout.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

/// Fills in the variant's `resources`. It follows each load from the block, through copies and variable indices, to
/// the accesses that it leads to. A resource is guarded by the conditions that all of those have in common:
///
///   if (extra) out[i] += (*extra)[i];     // std::optional<std::span<float>> extra, at offset 16
///   gives:  a buffer at 16, dereferenced when byte 32 (engaged) and bytes 24 to 31 (its size) are not zero
///
/// Also sets `follows_stored_pointers`, unless every address comes from the arguments, the context or the kernel's own
/// objects.
void find_resources(Function& entry, const KernelInfo& info, const ArgumentLayout& layout, image::Variant& variant);

}  // namespace weft::compiler
