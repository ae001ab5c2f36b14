// Which bytes of its argument block a kernel uses as pointers.
#pragma once

#include "compiler/passes/argument_layout.hpp"
#include "image/kernel.hpp"

namespace weft::compiler {

/// Follows each load from the block, through copies and variable indices, to the accesses that it
/// leads to. A slot is guarded by what all of those have in common:
///
///   if (extra) out[i] += (*extra)[i];     // std::optional<std::span<float>> extra, at offset 16
///   gives:  slot 16, dereferenced when byte 32 (engaged) and bytes 24 to 31 (its size) are not zero
std::vector<image::PointerSlot> find_pointer_slots(Function& entry, const ArgumentLayout& layout);

}  // namespace weft::compiler
