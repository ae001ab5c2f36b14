// A short kernel's tests of its position, such as `i < n`, have one outcome for nearly every whole vector. So the
// kernel is compiled twice: an unmasked fast path, and a masked version in which the vector restarts if its lanes
// disagree.
#pragma once

#include "compiler/targets/cpu/lanes.hpp"

namespace weft::compiler {

/// Whether the step function is short and simple enough to get an unmasked fast path.
bool wants_fast_path(Function& step, const Sequence& form);

/// Whether the condition compares only values that are uniform, or that have known offsets between lanes.
bool follows_from_position(const Lanes& lanes, const Value* condition);

/// Falls back to the masked version unless all lanes of `answers` are equal, and returns their common value.
Value* agree_on_lanes(Lanes& lanes, Value* answers);

/// Falls back to the masked version unless all lanes agree on `condition`, and returns its value. The condition must
/// satisfy `follows_from_position`. Where possible, only the lowest and highest lanes are tested.
Value* agree_on(Lanes& lanes, Value* condition);

/// Whether the instruction has a side effect, after which the vector cannot restart in the masked version.
bool has_effect(const Instruction& instruction);

}  // namespace weft::compiler
