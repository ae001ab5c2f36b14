#include "compiler/ir/builtins.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/targets/cuda/instructions.hpp"
#include "contract/report.hpp"

#include <weft/contract/operands.hpp>

#include <llvm/IR/IntrinsicsNVPTX.h>

namespace weft::compiler {
namespace {

using namespace Intrinsic;

/// The mask of a whole warp. PTX lets a mask name lanes that hold no thread, or whose thread has returned.
constexpr std::uint32_t all_lanes = 0xffffffff;

Value* read_register(IRBuilderBase& builder, const CallInst& call, std::array<ID, 3> registers) {
  return select_axis(builder, call, [&](unsigned axis) {
    CallInst* const read = builder.CreateIntrinsic(registers[axis], {});
    if (const std::optional<ConstantRange> range = call.getRange()) read->addRangeRetAttr(*range);
    return read;
  });
}

Value* shuffle(IRBuilderBase& builder, const CallInst& call) {
  constexpr ID by_mode[] = {nvvm_shfl_sync_idx_i32, nvvm_shfl_sync_up_i32, nvvm_shfl_sync_down_i32,
                            nvvm_shfl_sync_bfly_i32};
  const std::uint64_t mode = constant_argument(call, 2);
  const bool up = mode == static_cast<unsigned>(weft::detail::shuffle_mode::up);
  Value* const last_lane = builder.getInt32(up ? 0 : warp_size - 1);
  return builder.CreateIntrinsic(
      by_mode[mode], {builder.getInt32(all_lanes), call.getArgOperand(0), call.getArgOperand(1), last_lane});
}

}  // namespace

void lower_cuda_builtins(Function& entry) {
  Value* const context = entry.arg_size() > 1 ? entry.getArg(1) : nullptr;
  lower_builtins(entry, [&](IRBuilderBase& builder, Builtin builtin, CallInst& call) -> Value* {
    switch (builtin) {
      case Builtin::local_id:
        return read_register(builder, call,
                             {nvvm_read_ptx_sreg_tid_x, nvvm_read_ptx_sreg_tid_y, nvvm_read_ptx_sreg_tid_z});
      case Builtin::group_id:
        return read_register(builder, call,
                             {nvvm_read_ptx_sreg_ctaid_x, nvvm_read_ptx_sreg_ctaid_y, nvvm_read_ptx_sreg_ctaid_z});
      case Builtin::group_size:
        return read_register(builder, call,
                             {nvvm_read_ptx_sreg_ntid_x, nvvm_read_ptx_sreg_ntid_y, nvvm_read_ptx_sreg_ntid_z});
      case Builtin::group_count:
        return read_register(builder, call,
                             {nvvm_read_ptx_sreg_nctaid_x, nvvm_read_ptx_sreg_nctaid_y, nvvm_read_ptx_sreg_nctaid_z});
      case Builtin::subgroup_size: return builder.getInt32(warp_size);
      case Builtin::subgroup_lane: return builder.CreateIntrinsic(nvvm_read_ptx_sreg_laneid, {});
      case Builtin::barrier: return builder.CreateIntrinsic(nvvm_barrier_cta_sync_aligned_all, {builder.getInt32(0)});
      case Builtin::barrier_any:
        return builder.CreateIntrinsic(nvvm_barrier_cta_red_or_aligned_all,
                                       {builder.getInt32(0), call.getArgOperand(0)});
      case Builtin::subgroup_barrier: return builder.CreateIntrinsic(nvvm_bar_warp_sync, {builder.getInt32(all_lanes)});
      case Builtin::shuffle: return shuffle(builder, call);
      case Builtin::ballot:
        return builder.CreateZExt(
            builder.CreateIntrinsic(nvvm_vote_ballot_sync, {builder.getInt32(all_lanes), call.getArgOperand(0)}),
            builder.getInt64Ty());
      case Builtin::has_software_textures: return builder.getFalse();
      case Builtin::sample_texture:
      case Builtin::load_texel:
      case Builtin::store_texel: return access_cuda_texture(builder, call);
      case Builtin::dynamic_shared_bytes:
        return load_field(builder, context, offsetof(image::LaunchContext, dynamic_shared_bytes));
      case Builtin::context: return context;
      default: unexpected(call);
    }
  });
}

}  // namespace weft::compiler
