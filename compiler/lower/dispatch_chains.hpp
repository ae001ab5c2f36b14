// Shortens the comparisons with which an inlined dispatcher finds its case.
#pragma once

#include "compiler/ir/kernel_module.hpp"

namespace weft::compiler {

/// Makes a loop's chain of comparisons between one pointer and several markers compare 32-bit keys, since a GPU takes
/// two instructions for 64 bits.
///
/// The addresses of one executable nearly always share their upper half, and then a key is the lower half. Otherwise a
/// key is the position in the chain, which a branch in front of the chain finds with full comparisons.
void narrow_dispatch_chains(Function& entry, const KernelInfo& info);

}  // namespace weft::compiler
