// Chooses how many threads a kernel runs at once.
#pragma once

#include "compiler/ir/diagnostics.hpp"
#include "compiler/targets/cpu/step.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

/// A kernel that uses subgroups has their width. Any other has a register's, or twice that where it
/// probably pays; or 1, with a remark, where vectors could change what it does.
void choose_thread_layout(Function& entry, const image::Variant& variant, ThreadLayout& layout,
                          Diagnostics& diagnostics);

}  // namespace weft::compiler
