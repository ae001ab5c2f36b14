// Grid-stride loops, in which the whole group reads one contiguous range of memory in each iteration.
#pragma once

#include "compiler/targets/cpu/lanes.hpp"

namespace weft::compiler {

/// Returns the headers of grid-stride loops, such as `for (i = global_id; i < n; i += global_size) sum += a[i]`. A
/// vector that ran one to its end would take a cache line from each of many distant pages, so it should yield in each
/// iteration.
SmallPtrSet<const BasicBlock*, 2> find_striding_loops(const Lanes& lanes, const LoopInfo& loops);

}  // namespace weft::compiler
