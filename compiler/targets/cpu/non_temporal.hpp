// Stores that pass the cache by, for a launch whose output would only flush it. Such a store need not read
// its line first, which saves a third of a copy's traffic.
#pragma once

#include "compiler/targets/cpu/lanes.hpp"

namespace weft::compiler {

/// Marks the stores of one thread's step that may stream: those outside loops, to memory that it does not read.
/// Streams are weakly ordered, so a step that orders itself with other groups has none.
void mark_non_temporal_stores(Function& step);

bool may_be_non_temporal(const Lanes& lanes, const Instruction& access);

/// Whether this launch streams the marked store, and its vector at `start` covers whole lines.
Value* streams(Lanes& lanes, const Instruction& store, Value* start);

void stream(Lanes& lanes, Value* vector, Value* start);

}  // namespace weft::compiler
