#include "compiler/targets/cpu/frames.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/targets/cpu/group_loop.hpp"
#include "compiler/targets/cpu/lanes.hpp"
#include "compiler/targets/cpu/step.hpp"

namespace weft::compiler {
namespace {

/// The most stack that a kernel's variables may take on the host thread that runs it.
constexpr std::uint32_t max_stack_bytes = 16 << 10;

}  // namespace

bool resumes(Function& step) {
  return !calls_of(step, Builtin::yield).empty() || !calls_of(step, Builtin::barrier).empty();
}

void move_variables_to_frame(Function& step, Frame& frame) {
  if (resumes(step)) {
    frame.bytes = sizeof(FrameHeader);
  } else if (private_bytes(*step.getParent()) <= max_stack_bytes) {
    return;
  }
  for (LifetimeIntrinsic* mark : all<LifetimeIntrinsic>(step)) mark->eraseFromParent();
  for (AllocaInst* variable : all<AllocaInst>(step)) {
    if (variable->hasMetadata(scratch_metadata)) continue;
    frame.alignment = std::max(frame.alignment, variable->getAlign().value());
    const std::uint64_t offset = alignTo(frame.bytes, variable->getAlign());
    frame.bytes = offset + *variable->getAllocationSize(step.getDataLayout());
    IRBuilder<> builder(variable);
    replace(*variable, builder.CreateConstGEP1_64(builder.getInt8Ty(), parameter(step, StepParameter::arrays), offset));
  }
}

}  // namespace weft::compiler
