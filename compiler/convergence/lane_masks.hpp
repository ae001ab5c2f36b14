// Collectives in which only the lanes of a mask take part.
#pragma once

#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/optimiser.hpp"

namespace weft::compiler {

/// Turns each masked builtin into the ordinary one, which predication then lets any set of lanes reach. Unless the mask
/// is known to name the whole subgroup, it is no mistake for other lanes to miss that collective.
///
///   before:  %votes = call i64 @weft.masked_ballot(i1 %flag, i64 %mask)
///   after:   %votes = call i64 @weft.ballot(i1 %flag) "weft.partial"
void drop_lane_masks(Function& entry, const KernelInfo& info, Optimiser& optimiser);

/// Whether lanes may miss this collective and go on to another.
bool is_partial(const CallInst& collective);

}  // namespace weft::compiler
