// Non-temporal stores, which bypass the cache when a launch's output would only flush it. Such a store need not read
// its cache line first, which saves a third of a copy's traffic.
#pragma once

#include "compiler/targets/cpu/lanes.hpp"

namespace weft::compiler {

/// Marks the stores that may be non-temporal: those outside loops, to memory that the thread does not read.
/// Non-temporal stores are weakly ordered, so a kernel that synchronises with other groups gets none.
void mark_non_temporal_stores(Function& step);

bool may_be_non_temporal(const Lanes& lanes, const Instruction& access);

/// Emits the test for using a non-temporal store: the launch writes more than the cache holds, and the vector at
/// `start` covers whole cache lines.
Value* wants_non_temporal(Lanes& lanes, const Instruction& store, Value* start);

void store_non_temporal(Lanes& lanes, Value* vector, Value* start);

}  // namespace weft::compiler
