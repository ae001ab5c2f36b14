// A vector's frame: the memory in which it keeps what must outlive a barrier, or is too large for the stack.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

struct Frame {
  std::uint64_t bytes = 0, alignment = 64;
  std::vector<unsigned> states;  ///< the states that the step function may stop in
  bool keeps_order = false;      ///< the back end must not reorder the step's instructions

  void fields(auto& visit) {
    visit("bytes", bytes);
    visit("alignment", alignment);
    visit("states", states);
    visit("keeps_order", keeps_order);
  }
};

/// Whether the step has barriers or yields, and so must be split into phases.
bool resumes(Function& step);

/// Moves the step's variables into its frame, if it resumes or if they are large.
///
///   before:  %a = alloca [64 x float]
///   after:   %a = getelementptr i8, ptr %arrays, i64 64
void move_variables_to_frame(Function& step, Frame& frame);

}  // namespace weft::compiler
