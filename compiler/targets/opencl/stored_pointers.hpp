// What a kernel does with a pointer or a texture's handle from a buffer, where the device cannot follow every one.
#pragma once

#include "compiler/ir/heap_functions.hpp"
#include "compiler/pipeline/pass.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

/// Adds a version for devices without `feature::stored_pointers`, whose `HeapUse` confines stored pointers. A kernel
/// gets one if it has a heap, or if the analysis only suspects a stored pointer, as when a union holds a number or a
/// local's address.
Versions version_by_stored_pointers(std::unique_ptr<Module> module, const KernelInfo& info,
                                    const image::Variant& variant);

/// In such a version, makes each access through a stored pointer fail the launch if it leads to a buffer that
/// `resolve_accesses` will not consider. This must come before failed threads are dealt with.
///
///   before:  %v = load i32, ptr %stored
///   after:   if (%stored is not in the heap) fail;  %v = load i32, ptr %stored
void confine_stored_pointers(Function& entry, const KernelInfo& info, const HeapUse& use, image::Variant& variant,
                             Library& library, Optimiser& optimiser);

/// Fails a thread that reads a texture in the texture units through a handle from a buffer, which `bind_textures`
/// cannot make a parameter. This too must come before failed threads are dealt with.
void check_stored_textures(Function& entry, const KernelInfo& info, image::Variant& variant, Library& library,
                           Optimiser& optimiser);

}  // namespace weft::compiler
