// Chooses how many threads a kernel runs at once.
#pragma once

#include "compiler/ir/diagnostics.hpp"
#include "compiler/targets/cpu/step.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

/// Chooses the vector width. A kernel that uses subgroups gets the subgroup size. Any other gets one register's worth
/// of lanes, or two where that probably pays. A kernel that vectorising could break gets one lane, with a remark.
void choose_thread_layout(Function& entry, const image::Variant& variant, ThreadLayout& layout,
                          Diagnostics& diagnostics);

}  // namespace weft::compiler
