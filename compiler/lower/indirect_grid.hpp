// Indirect launches on devices whose drivers need the size of the grid when the launch is submitted.
#pragma once

#include "compiler/llvm.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

/// Lowers the `loop_over_groups` builtin. The runtime launches as many groups as fill the device, and each then plays
/// its share of the groups whose counts the argument block starts with a pointer to.
///
///   before:  loop_over_groups();  body(group_id(), group_count());
///   after:   for (group = group_id(0); group < volume(counts); group += group_count(0)) {
///              body(position(group, counts), counts);
///              barrier();  // only if the body has collectives or shared memory
///            }
///
/// Expects a convergent kernel, in which a thread that has returned goes on to the end with the others.
void lower_indirect_grid(Function& entry, image::Variant& variant);

}  // namespace weft::compiler
