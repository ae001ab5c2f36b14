#include "compiler/targets/opencl/workarounds/spirv.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/targets/opencl/spirv/calls.hpp"
#include "compiler/targets/opencl/workarounds/source.hpp"

namespace weft::compiler {
namespace {

Value* is_lockstep(IRBuilderBase& builder) { return setting_is_not(builder, image::OpenClSetting::lockstep, 0); }

Value* global_offset(IRBuilderBase& builder) { return read_axis(builder, "GlobalOffset", builder.getInt32(0)); }

bool has_barrier(const BasicBlock* block) {
  return any_of(*block, [](const Instruction& each) { return builtin_of(each) == Builtin::barrier; });
}

}  // namespace

void vary_independent_loops(Function& function) {
  if (is_long_double_software(function)) return;
  const LoopInfo loops{DominatorTree(function)};
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    if (any_of(loop->blocks(), has_barrier)) continue;
    SmallVector<BasicBlock*> exiting;
    loop->getExitingBlocks(exiting);
    for (BasicBlock* block : exiting) {
      auto* const branch = cast<BranchInst>(block->getTerminator());
      IRBuilder<> builder(branch);
      Value* const thread = read_axis(builder, "LocalInvocationId", builder.getInt32(0));
      Value* const is_outside = builder.CreateICmpUGE(thread, read_axis(builder, "WorkgroupSize", builder.getInt32(0)));
      branch->setCondition(
          builder.CreateXor(branch->getCondition(), builder.CreateAnd(is_lockstep(builder), is_outside)));
    }
  }
}

Value* hide_shared_address(GlobalVariable& variable, Function& kernel) {
  variable.setName(kernel.getName() + ".shared");
  auto* const setting = cast<Instruction>(read_setting(kernel, image::OpenClSetting::lockstep));
  IRBuilder<> builder(setting->getNextNode());
  Value* const zero = global_offset(builder);
  return builder.CreatePtrAdd(&variable, builder.CreateSelect(is_lockstep(builder), zero, builder.getInt32(0)));
}

Value* spirv_opaque_zero(IRBuilderBase& builder) {
  Value* const zero = global_offset(builder);
  if (!builder.GetInsertBlock()->getParent()->hasFnAttribute(Attribute::NoInline)) return zero;
  return builder.CreateSelect(is_lockstep(builder), builder.getInt32(0), zero);
}

}  // namespace weft::compiler
