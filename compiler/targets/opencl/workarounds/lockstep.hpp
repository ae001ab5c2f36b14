// PoCL runs a group on a processor by wrapping the code between barriers in loops, and copes badly with a
// barrier that may be skipped. It copies all the code that follows, which doubles with each such barrier,
// and versions 5 and 6 crash on a value that comes from both sides. Those kernels get a variant for it.
#pragma once

#include "compiler/ir/optimiser.hpp"
#include "compiler/ir/profile.hpp"
#include "compiler/pipeline/pass.hpp"
#include "compiler/targets/target.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

/// Adds a version for PoCL, with subgroups of one thread, if the kernel needs one. Its barriers must then go through
/// `unify_barriers`. A version that computes in `half` gets none.
Versions version_for_lockstep(std::unique_ptr<Module> module, const Profile& profile, Optimiser& optimiser);

bool is_lockstep(const image::Variant& variant);

/// Puts the lockstep variant first, and keeps its devices from taking another for lack of a feature.
void prefer_lockstep(Variants& variants);

}  // namespace weft::compiler
