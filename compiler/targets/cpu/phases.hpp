// Splits a vector's code at its barriers, so that one core runs a whole group with no stack for each thread.
#pragma once

#include "compiler/ir/optimiser.hpp"
#include "compiler/targets/cpu/frames.hpp"

namespace weft::compiler {

/// Makes the step function return at each barrier and yield, and resume there when it is next called with that state.
/// Cheap live values are rematerialised. The others are spilled to the frame, each stored once and loaded where it is
/// used.
///
///   before:  v = a[i];  barrier();  b[i] = v;
///   after:   if (state == start) { slots.v = a[i];  next_state = 6;  return; }
///            if (state == 6) b[i] = slots.v;
void split_into_phases(Function& step, Frame& frame, Optimiser& optimiser);

}  // namespace weft::compiler
