// A short kernel's tests of its position, such as `i < n`, go one way for nearly every whole vector. It gets two
// copies: the first has no masks there, and falls back to the start of the second if its lanes disagree.
#pragma once

#include "compiler/targets/cpu/lanes.hpp"

namespace weft::compiler {

bool is_worth_copying(Function& step, const Sequence& form);

/// Whether the condition only compares values that are alike, or in step, across the lanes.
bool follows_from_position(const Lanes& lanes, const Value* condition);

/// Falls back unless all lanes agree, and gives the answer that they share.
Value* agree_on_lanes(Lanes& lanes, Value* answers);

/// The same for a scalar condition that follows from the position. It needs no vectors where two lanes' values settle
/// it.
Value* agree_on(Lanes& lanes, Value* condition);

/// Whether running it twice would show.
bool has_effect(const Instruction& instruction);

}  // namespace weft::compiler
