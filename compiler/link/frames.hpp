// The variables of which each call of a recursive function needs its own.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

struct FrameLayout {
  SmallVector<std::pair<AllocaInst*, std::uint64_t>> offsets;
  std::uint64_t bytes = 0;
  Align alignment;
};

/// Lays out those of `variables` that are alive during any of `calls`. Variables that are never alive together share
/// their bytes. One without lifetime markers is alive in all of `blocks`.
FrameLayout lay_out_frame(ArrayRef<AllocaInst*> variables, ArrayRef<CallInst*> calls, ArrayRef<BasicBlock*> blocks);

/// Replaces the variables with their places in `frame`.
void move_to_frame(const FrameLayout& layout, Instruction& frame);

}  // namespace weft::compiler
