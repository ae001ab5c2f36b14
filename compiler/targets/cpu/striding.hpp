// Loops written for a GPU, in which the whole group reads one run of memory in each turn.
#pragma once

#include "compiler/targets/cpu/lanes.hpp"

namespace weft::compiler {

/// Gives the headers of loops such as `for (i = global_id; i < n; i += global_size) sum += a[i]`. A vector that
/// ran one to its end would take a cache line from each of many distant pages, so it should yield in each turn.
SmallPtrSet<const BasicBlock*, 2> find_striding_loops(const Lanes& lanes, const LoopInfo& loops);

}  // namespace weft::compiler
