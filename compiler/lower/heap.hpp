// Gives a kernel the device's heap.
#pragma once

#include "compiler/ir/kernel_module.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

/// Refuses each allocation and release in an optional kernel, which cannot tell the host's blocks from its own.
void refuse_heap_if_optional(Function& entry, const KernelInfo& info);

/// Turns the calls of ir/heap_functions.hpp into calls of compiler/devicelib/heap.cpp, which `link_reporting` inlines.
/// The heap's address becomes an implicit argument.
///
///   before:  %p = call ptr @malloc(i64 24)
///   after:   %p = allocate(heap, the thread's cursor, 24, 16);  if (!%p) fail("the heap is exhausted")
///
/// Expects `lower_dynamic_arrays` to have run. A kernel without such calls is unchanged.
void lower_heap(Function& entry, KernelInfo& info, image::Variant& variant);

/// Makes each failed thread of a kernel with a heap mark its launch there, so that the runtime frees what the launch
/// has allocated. It follows `lower_failures`, and the result needs `link_reporting`.
void note_failures_in_heap(Function& entry, const KernelInfo& info);

}  // namespace weft::compiler
