// The `rocm` target: a code object for each AMD chip, or family of them.
#include "contract/programs/rocm.hpp"
#include "compiler/emit/machine.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/lower/address_spaces.hpp"
#include "compiler/optimise/branches.hpp"
#include "compiler/optimise/copies.hpp"
#include "compiler/pipeline/pass.hpp"
#include "compiler/targets/common/gpu.hpp"
#include "compiler/targets/common/texture_units.hpp"
#include "compiler/targets/rocm/chips.hpp"
#include "compiler/targets/rocm/code_object.hpp"
#include "compiler/targets/rocm/instructions.hpp"
#include "compiler/targets/rocm/workarounds.hpp"
#include "compiler/targets/target.hpp"
#include "contract/kernel.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

namespace weft::compiler {
namespace {

/// Turns the entry into an AMDGPU kernel. Parameter 0 is the argument block and parameter 1 the `RocmContext`, both
/// read in place.
void make_rocm_kernel(Module& module, const KernelInfo& kernel, const image::Variant& variant) {
  LLVMContext& context = module.getContext();
  Type* const parameter = PointerType::get(context, AMDGPUAS::CONSTANT_ADDRESS);
  Function& entry = wrap_entry(module, FunctionType::get(Type::getVoidTy(context), {parameter, parameter}, false),
                               [](IRBuilderBase& builder, Function& body) {
                                 Value* const block = builder.GetInsertBlock()->getParent()->getArg(0);
                                 CallInst* const call = builder.CreateCall(
                                     &body, {builder.CreateAddrSpaceCast(block, builder.getPtrTy())});
                                 builder.CreateRetVoid();
                                 return call;
                               });
  const auto pass_in_place = [&](unsigned index, std::size_t bytes, std::size_t alignment) {
    AttrBuilder attributes(context);
    entry.addParamAttrs(
        index, attributes.addByRefAttr(ArrayType::get(Type::getInt8Ty(context), bytes)).addAlignmentAttr(alignment));
  };
  pass_in_place(0, kernel.argument_bytes, kernel.argument_alignment);
  pass_in_place(1, sizeof(image::RocmContext), alignof(image::RocmContext));

  entry.setCallingConv(CallingConv::AMDGPU_KERNEL);
  entry.setVisibility(GlobalValue::ProtectedVisibility);
  entry.addFnAttr("uniform-work-group-size", "true");
  const auto& size = variant.fixed_group_size;
  const unsigned threads = size[0] * size[1] * size[2];
  entry.addFnAttr("amdgpu-flat-work-group-size", threads == 0 ? "1,1024" : formatv("{0},{0}", threads).str());
  if (threads != 0)
    entry.setMetadata("reqd_work_group_size",
                      MDNode::get(context, map_to_vector(size, [&](unsigned side) -> Metadata* {
                                    return ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), side));
                                  })));
}

/// Gives the module the triple and data layout that all chips share, and drops its source lines.
void adopt_amdgpu_layout(Module& module) {
  Machine::get({amdgpu_triple, "gfx90a"}).adopt(module);
  for (Function& function : module) stripDebugInfo(function);
  // AMDGPU aligns 128-bit integers to 8 bytes, which would move the fields of the host's structures.
  module.setDataLayout(module.getDataLayoutStr() + "-i128:128");
  set_code_object_version(module, 5);
}

Pipeline pipeline() {
  return {
      multiversion<version_by_texture_units>, lockstep_failure_handling(),      kernel_pass<link_rocm_mathematics>,
      kernel_pass<adopt_amdgpu_layout>,       kernel_pass<make_rocm_kernel>,    function_pass<expand_small_copies>,
      kernel_pass<cast_to_known_spaces>,      kernel_pass<lower_rocm_atomics>,  kernel_pass<keep_later_loads_coherent>,
      kernel_pass<lower_rocm_matrices>,       kernel_pass<place_variables>,     multiversion<version_by_wave_size>,
      kernel_pass<lower_rocm_builtins>,       kernel_pass<place_shared_memory>, gpu_optimisation(),
      kernel_pass<allow_fine_grained_memory>,  // No optimiser may follow.
      function_pass<expand_long_copies>,      function_pass<make_reducible>,    multiversion<version_by_rocm_chip>,
  };
}

Expected<std::string> emit_code_object(Module& module, image::Variant& variant) {
  Expected<CodeObject> built = build_code_object(module);
  if (!built) return createStringError("on " + variant.architecture + ", " + toString(built.takeError()));
  variant.shared_bytes = built->shared_bytes + variant.launch_shared_bytes;
  variant.private_bytes = built->private_bytes;
  return std::move(built->bytes);
}

}  // namespace

const Target& rocm_target() {
  static const Target rocm{.kind = target::rocm,
                           .profile = {},
                           .pipeline = pipeline,
                           .emit = emit_code_object,
                           .versions = rocm_versions,
                           .chip_prefix = "gfx",
                           .choose_chips = choose_rocm_chips,
                           .emits_in_parallel = true};
  return rocm;
}

}  // namespace weft::compiler
