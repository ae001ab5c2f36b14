// Lets a kernel follow stored pointers into the heap, which is the one buffer that it can find without an argument.
#pragma once

#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/optimiser.hpp"
#include "compiler/link/library.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

/// Makes each access through a stored pointer fail the launch if it leads to a buffer that `resolve_accesses` will not
/// consider. The analysis often only suspects such a pointer, as when a union holds a number or a local's address. A
/// kernel that surely follows one and has no heap is left alone. This must come before failed threads are dealt with.
///
///   before:  %v = load i32, ptr %stored
///   after:   if (%stored is not in the heap) fail;  %v = load i32, ptr %stored
void confine_stored_pointers(Function& entry, const KernelInfo& info, image::Variant& variant, Library& library,
                             Optimiser& optimiser);

}  // namespace weft::compiler
