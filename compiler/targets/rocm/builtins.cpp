#include "compiler/ir/builtins.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/profile.hpp"
#include "compiler/targets/rocm/instructions.hpp"
#include "contract/programs/rocm.hpp"

#include <weft/contract/operands.hpp>

#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/MDBuilder.h>

namespace weft::compiler {
namespace {

using namespace Intrinsic;
using image::RocmContext;

constexpr ID thread_registers[] = {amdgcn_workitem_id_x, amdgcn_workitem_id_y, amdgcn_workitem_id_z};
constexpr ID group_registers[] = {amdgcn_workgroup_id_x, amdgcn_workgroup_id_y, amdgcn_workgroup_id_z};

Value* read_register(IRBuilderBase& builder, const CallInst& builtin, ID name) {
  CallInst* const read = builder.CreateIntrinsic(name, {});
  if (const std::optional<ConstantRange> range = builtin.getRange()) read->addRangeRetAttr(*range);
  return read;
}

Value* load_axis(IRBuilderBase& builder, const CallInst& builtin, Value* context, std::size_t offset, unsigned axis) {
  auto* const load = cast<LoadInst>(load_field(builder, context, offset + axis * sizeof(std::uint32_t)));
  if (const std::optional<ConstantRange> range = builtin.getRange())
    load->setMetadata(LLVMContext::MD_range,
                      MDBuilder(builder.getContext()).createRange(range->getLower(), range->getUpper()));
  return load;
}

/// Returns the thread's lane index, by counting the lanes below it.
Value* lane(IRBuilderBase& builder, unsigned wave_size) {
  Value* const everyone = builder.getInt32(UINT32_MAX);
  CallInst* count = builder.CreateIntrinsic(amdgcn_mbcnt_lo, {everyone, builder.getInt32(0)});
  if (wave_size == 64) count = builder.CreateIntrinsic(amdgcn_mbcnt_hi, {everyone, count});
  count->addRangeRetAttr(ConstantRange(APInt(32, 0), APInt(32, wave_size)));
  return count;
}

Value* source_lane(IRBuilderBase& builder, const CallInst& shuffle, unsigned wave_size) {
  using enum weft::detail::shuffle_mode;
  Value* const operand = shuffle.getArgOperand(1);
  switch (static_cast<weft::detail::shuffle_mode>(constant_argument(shuffle, 2))) {
    case index: return operand;
    case up: return builder.CreateSub(lane(builder, wave_size), operand);
    case down: return builder.CreateAdd(lane(builder, wave_size), operand);
    case butterfly: return builder.CreateXor(lane(builder, wave_size), operand);
  }
  unexpected(shuffle);
}

Value* shuffle(IRBuilderBase& builder, const CallInst& call, unsigned wave_size) {
  Value* const source = builder.CreateAnd(source_lane(builder, call, wave_size), wave_size - 1);
  // The instruction numbers lanes in bytes.
  return builder.CreateIntrinsic(amdgcn_ds_bpermute, {builder.CreateShl(source, 2), call.getArgOperand(0)});
}

/// Emits a barrier between a release and an acquire fence, since the instruction itself orders no memory.
Value* barrier(IRBuilderBase& builder, ID instruction, StringRef scope_name) {
  const SyncScope::ID threads = builder.getContext().getOrInsertSyncScopeID(scope_name);
  builder.CreateFence(AtomicOrdering::Release, threads);
  builder.CreateIntrinsic(instruction, {});
  return builder.CreateFence(AtomicOrdering::Acquire, threads);
}

}  // namespace

void lower_rocm_builtins(Function& entry, const Profile& profile) {
  // RDNA's counter of cycles has only 20 bits.
  for (Function* function : definitions_of(*entry.getParent()))
    for (CallInst* call : all<CallInst>(*function))
      if (reads_clock(*call)) replace(*call, IRBuilder<>(call).CreateIntrinsic(Intrinsic::readsteadycounter, {}));
  Value* const context = entry.getArg(1);
  const unsigned wave_size = profile.subgroup_size;
  lower_builtins(entry, [&](IRBuilderBase& builder, Builtin builtin, CallInst& call) -> Value* {
    const auto context_field = [&](std::size_t offset) {
      return select_axis(builder, call, [&](unsigned axis) { return load_axis(builder, call, context, offset, axis); });
    };
    switch (builtin) {
      case Builtin::local_id:
        return select_axis(builder, call,
                           [&](unsigned axis) { return read_register(builder, call, thread_registers[axis]); });
      case Builtin::group_id:
        return select_axis(builder, call, [&](unsigned axis) {
          Value* const first = load_axis(builder, call, context, offsetof(RocmContext, dispatch.first_group), axis);
          return builder.CreateAdd(first, read_register(builder, call, group_registers[axis]), "", true, true);
        });
      case Builtin::group_size: return context_field(offsetof(RocmContext, group_size));
      case Builtin::group_count: return context_field(offsetof(RocmContext, dispatch.group_count));
      case Builtin::subgroup_size: return builder.getInt32(wave_size);
      case Builtin::subgroup_lane: return lane(builder, wave_size);
      case Builtin::barrier: return barrier(builder, amdgcn_s_barrier, "workgroup");
      case Builtin::subgroup_barrier: return barrier(builder, amdgcn_wave_barrier, "wavefront");
      case Builtin::shuffle: return shuffle(builder, call, wave_size);
      case Builtin::ballot:
        return builder.CreateZExt(
            builder.CreateIntrinsic(amdgcn_ballot, {builder.getIntNTy(wave_size)}, {call.getArgOperand(0)}),
            builder.getInt64Ty());
      case Builtin::dynamic_shared_bytes:
        return load_field(builder, context, offsetof(RocmContext, dispatch.launch.dynamic_shared_bytes));
      case Builtin::context:
        static_assert(offsetof(RocmContext, dispatch.launch) == 0);
        return builder.CreateAddrSpaceCast(context, builder.getPtrTy());
      default: unexpected(call);
    }
  });
}

}  // namespace weft::compiler
