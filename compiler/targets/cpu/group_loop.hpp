// The loops that run all of a group's vectors on one core.
#pragma once

#include "compiler/targets/cpu/frames.hpp"
#include "compiler/targets/cpu/step.hpp"

namespace weft::compiler {

/// What the loops keep at the start of each frame, if the step has phases.
struct FrameHeader {
  std::uint32_t state;
  std::uint32_t last_pass;
};

/// Wraps the step function in loops over a group's vectors, which makes the entry a `CpuEntry`.
///
///   for (each vector) step(start);
///   while (some vector has not finished)
///     for (each state that one is in) for (each vector in that state) step(state);
///
/// While any vector has yielded, those at barriers go on waiting.
void loop_over_group(Module& module, const ThreadLayout& layout, const Frame& frame);

}  // namespace weft::compiler
