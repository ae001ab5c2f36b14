// Finds the accesses that can share one choice among objects.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Loads, or stores, at constant distances from each other, which may all be done where the anchor is.
struct AccessRun {
  struct Member {
    Instruction* access;
    std::int64_t distance;  ///< from the anchor's address
  };

  Instruction* anchor;             ///< the first load, or the last store
  SmallVector<Member, 1> members;  ///< in their order in the block
};

/// Returns every access of the function in exactly one run. Only accesses that `needs_choice` join others.
std::vector<AccessRun> find_access_runs(Function& function, function_ref<bool(Value* address)> needs_choice);

}  // namespace weft::compiler
