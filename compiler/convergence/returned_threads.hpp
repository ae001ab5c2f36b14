// What collectives do when only some threads reach them.
//
// A thread that has returned has arrived at every later barrier, and takes no part in later collectives. A thread that
// skips a collective which others reach, and then reaches another, fails the launch.
#pragma once

#include "compiler/passes/legality.hpp"
#include "compiler/passes/optimiser.hpp"
#include "compiler/passes/print.hpp"
#include "compiler/passes/source_map.hpp"

namespace weft::compiler {

/// Whether the kernel has code for subgroups or groups that lack some of their threads.
bool asks_whether_whole(Function& function);

/// Gives every such question this answer, which leaves the code for just one case.
void answer_whether_whole(Function& function, bool answer);

/// A remark on the first collective that threads do not provably reach together. Those that fail do not count.
std::optional<Violation> find_divergence(Function& entry, Optimiser& optimiser);

/// Makes them do so, and answers the questions. See predication.hpp. Says whether the kernel now reports missed
/// collectives, and so needs `Library::link_reporting`.
bool make_convergent(Function& entry, Texts& texts, const SourceMap& sources, Optimiser& optimiser);

void drop_subgroup_uniform_markers(Function& function);

/// Removes what only the two functions above read: `subgroup_uniform` markers, and ballots with no use, which stand
/// for a target's own collective instructions.
void drop_uniformity_hints(Function& function);

}  // namespace weft::compiler
