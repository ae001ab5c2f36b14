// The `cuda` target: PTX, which the driver compiles for the card that it finds.
#include "compiler/convergence/critical_sections.hpp"
#include "compiler/convergence/deferred_checks.hpp"
#include "compiler/convergence/failing_threads.hpp"
#include "compiler/emit/machine.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/lower/address_spaces.hpp"
#include "compiler/optimise/aliasing.hpp"
#include "compiler/optimise/branches.hpp"
#include "compiler/optimise/copies.hpp"
#include "compiler/pipeline/pass.hpp"
#include "compiler/targets/common/gpu.hpp"
#include "compiler/targets/common/machine_workarounds.hpp"
#include "compiler/targets/common/texture_units.hpp"
#include "compiler/targets/cuda/chips.hpp"
#include "compiler/targets/cuda/foldables.hpp"
#include "compiler/targets/cuda/inline_ptx.hpp"
#include "compiler/targets/cuda/instructions.hpp"
#include "compiler/targets/cuda/machine_code.hpp"
#include "compiler/targets/cuda/workarounds/control_flow.hpp"
#include "compiler/targets/cuda/workarounds/instructions.hpp"
#include "compiler/targets/target.hpp"
#include "contract/kernel.hpp"
#include "contract/report.hpp"

#include <llvm/IR/IntrinsicsNVPTX.h>

namespace weft::compiler {
namespace {

/// Turns the entry into a PTX kernel. Parameter 0 is the argument block, and parameter 1 the context if the kernel
/// reads it.
void make_cuda_kernel(Module& module, const KernelInfo& kernel, const InlinePtx& ptx, image::Variant& variant) {
  // `enclose_critical_sections` may have added a use of the context.
  variant.takes_context |= !calls_of(entry_of(module), Builtin::context).empty();
  LLVMContext& context = module.getContext();
  const SmallVector<Type*> parameters(variant.takes_context ? 2 : 1, PointerType::getUnqual(context));
  Function& entry = wrap_entry(module, FunctionType::get(Type::getVoidTy(context), parameters, false),
                               [](IRBuilderBase& builder, Function& body) {
                                 CallInst* const call =
                                     builder.CreateCall(&body, {builder.GetInsertBlock()->getParent()->getArg(0)});
                                 builder.CreateRetVoid();
                                 return call;
                               });
  const auto pass_by_value = [&](unsigned index, std::size_t bytes, std::size_t alignment) {
    AttrBuilder attributes(context);
    attributes.addByValAttr(ArrayType::get(Type::getInt8Ty(context), bytes)).addAlignmentAttr(alignment);
    entry.addParamAttrs(index, attributes.addAttribute(Attribute::ReadOnly).addAttribute(Attribute::NoAlias));
  };
  pass_by_value(0, kernel.argument_bytes, kernel.argument_alignment);
  // The copy engine reads a tensor map where the launch put it, and LLVM would make a private copy.
  if (ptx.reads_tensor_maps) entry.addParamAttr(0, Attribute::get(context, "nvvm.grid_constant"));
  if (variant.takes_context) pass_by_value(1, sizeof(image::LaunchContext), alignof(image::LaunchContext));

  entry.setCallingConv(CallingConv::PTX_Kernel);
  if (const auto& size = variant.fixed_group_size; size[0] != 0)
    entry.addFnAttr("nvvm.reqntid", formatv("{0},{1},{2}", size[0], size[1], size[2]).str());
  else if (kernel.max_group_threads != 0)
    entry.addFnAttr("nvvm.maxntid", utostr(kernel.max_group_threads));
  if (const auto& size = variant.cluster_size; size[0] != 0)
    entry.addFnAttr("nvvm.cluster_dim", formatv("{0},{1},{2}", size[0], size[1], size[2]).str());
  if (variant.resident_groups != 0) entry.addFnAttr("nvvm.minctasm", utostr(variant.resident_groups));
}

/// Lowers `thread_exit` to a trap, which ends the whole launch, including the threads that wait for the failed one.
void exit_by_trapping(Function& entry) {
  for (CallInst* exit : calls_of(entry, Builtin::thread_exit))
    replace(*exit, IRBuilder<>(exit).CreateIntrinsic(Intrinsic::trap, {}));
}

bool is_for_pascal(const CudaChip& chip) { return chip.version < volta; }
bool has_own_barriers(const InlinePtx& ptx) { return ptx.has_own_barriers; }
bool has_inline_collectives(const InlinePtx& ptx) { return ptx.has_collectives; }

Pipeline pipeline() {
  return {
      multiversion<version_by_texture_units>,
      multiversion<version_by_aliasing>,
      kernel_pass<classify_inline_ptx>,
      multiversion<version_by_cuda_chip>,
      kernel_pass<adopt_machine>,
      only_if<is_for_pascal>({kernel_pass<enclose_critical_sections>}),
      only_if<has_own_barriers>({kernel_pass<exit_by_trapping>}),
      // A collective in assembly would wait for a failed lane unless that has returned.
      only_if<has_inline_collectives>({kernel_pass<exit_by_returning>},
                                      {kernel_pass<defer_failure_checks>, kernel_pass<exit_at_collectives>}),
      kernel_pass<link_cuda_mathematics>,
      kernel_pass<make_cuda_kernel>,
      function_pass<expand_small_copies>,
      kernel_pass<cast_to_known_spaces>,
      kernel_pass<lower_cuda_builtins>,
      kernel_pass<place_shared_memory>,
      kernel_pass<lower_cuda_atomics>,
      function_pass<hide_divisions>,
      // Without address spaces on globals, LLVM 22 treats a select between a constant table and a variable as private.
      llvm_passes("generic-to-nvvm"),
      gpu_optimisation(),
      function_pass<reveal_divisions>,
      kernel_pass<link_cuda_mathematics>,  // The optimiser may have made new calls.
      kernel_pass<find_foldables>,
      function_pass<expand_long_copies>,
      function_pass<split_returns>,
      // After a loop with two entries, ptxas may not reconverge a warp for the next barrier.
      function_pass<make_reducible>,
      function_pass<keep_reducible>,
      function_pass<vary_cuda_loop_exits>,
      function_pass<keep_nan_signs_in_ptx>,
      kernel_pass<mark_foldables>,
      multiversion<version_for_pascal>,
      only_if<is_for_pascal>({kernel_pass<spell_all_orders_as_fences>}),
  };
}

Expected<std::string> emit_ptx(Module& module, image::Variant& variant) {
  variant.private_bytes = private_bytes(module);
  const bool is_named = is_contained(load_facts<Devices>(module).chips, StringRef(variant.architecture).rtrim('a'));
  Expected<std::string> ptx = emit_with_workarounds(module, CodeGenFileType::AssemblyFile, ptxas_workarounds());
  if (ptx && !variant.foldables.empty()) *ptx = with_rounded_products(std::move(*ptx));
  if (ptx && is_named) variant.machine_code = assemble_ptx(*ptx, variant.architecture);
  return ptx;
}

}  // namespace

const Target& cuda_target() {
  static const Target cuda{.kind = target::cuda,
                           .profile = {.subgroup_size = warp_size,
                                       .estimates = Estimates::nvidia,
                                       .texture_units = TextureUnits::read_write},
                           .pipeline = pipeline,
                           .emit = emit_ptx,
                           .versions = cuda_versions,
                           .chip_prefix = "sm_",
                           .choose_chips = choose_cuda_chips};
  return cuda;
}

}  // namespace weft::compiler
