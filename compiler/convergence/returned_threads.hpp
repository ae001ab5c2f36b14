// What collectives do when only some threads reach them.
//
// A thread that has returned has arrived at every later barrier, and takes no part in later collectives. A thread that
// skips a collective which others reach, and then reaches another, fails the launch.
#pragma once

#include "compiler/ir/diagnostics.hpp"
#include "compiler/ir/optimiser.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

/// Whether the kernel has code for subgroups or groups that lack some of their threads.
bool asks_whether_whole(Function& function);

/// Replaces every `subgroup_is_whole` and `barrier_is_whole` builtin with `answer`, which leaves the code for just one
/// case.
void answer_whether_whole(Function& function, bool answer);

/// Returns a remark on the first collective that threads do not provably reach together. Failing threads are ignored.
std::optional<Violation> find_divergence(Function& entry, Optimiser& optimiser);

/// Makes all threads reach each collective together, as predication.hpp describes, and answers `subgroup_is_whole` and
/// `barrier_is_whole`. The kernel may then report missed collectives, so the result needs `link_reporting`.
void make_convergent(Function& entry, image::Variant& variant, Optimiser& optimiser);

void drop_subgroup_uniform_builtins(Function& function);

/// Removes what only the uniformity analysis reads: `subgroup_uniform` builtins, and ballots with no use, which stand
/// for a target's own collective instructions.
void drop_uniformity_hints(Function& function);

}  // namespace weft::compiler
