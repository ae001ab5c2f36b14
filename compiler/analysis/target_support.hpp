// Finds what a legal kernel needs and one target lacks. The kernel then gets no code for that target.
#pragma once

#include "compiler/ir/diagnostics.hpp"
#include "compiler/ir/profile.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

/// Reports assembly for another target.
void check_target_support(Module& module, const image::Variant& variant, Diagnostics& diagnostics);

/// Reports an atomic access that is wider than the profile allows. Expects those of a thread's own variables to have
/// been made plain.
void check_atomic_widths(Function& entry, const Profile& profile, const image::Variant& variant,
                         Diagnostics& diagnostics);

}  // namespace weft::compiler
