// The `webgpu` target: WGSL that needs no extension, and uses subgroups where a device has them.
#include "contract/programs/webgpu.hpp"
#include "compiler/legalise/doubles.hpp"
#include "compiler/legalise/exact_arithmetic.hpp"
#include "compiler/legalise/gather_objects.hpp"
#include "compiler/legalise/long_operations.hpp"
#include "compiler/legalise/pipeline.hpp"
#include "compiler/legalise/types.hpp"
#include "compiler/legalise/words.hpp"
#include "compiler/optimise/aliasing.hpp"
#include "compiler/optimise/buffer_alignment.hpp"
#include "compiler/targets/common/gpu.hpp"
#include "compiler/targets/common/shaders.hpp"
#include "compiler/targets/common/texture_units.hpp"
#include "compiler/targets/target.hpp"
#include "compiler/targets/vulkan/workarounds/passes.hpp"
#include "compiler/targets/webgpu/accessors.hpp"
#include "compiler/targets/webgpu/objects.hpp"
#include "compiler/targets/webgpu/ordering.hpp"
#include "compiler/targets/webgpu/printer.hpp"
#include "compiler/targets/webgpu/uniformity.hpp"
#include "compiler/targets/webgpu/wide_atomics.hpp"
#include "compiler/targets/webgpu/workarounds.hpp"

namespace weft::compiler {
namespace {

/// WGSL promises no exact division and no fused `fma`. A kernel that needs either gets a first version for the devices
/// whose `fma` the runtime finds to be fused, since that can also refine a quotient.
Versions version_by_exact_fma(std::unique_ptr<Module> module) {
  Versions versions;
  if (wanted_arithmetic(*module) != 0)
    versions.push_back(with_variant(clone_kernel(*module), [](image::Variant& variant) {
      variant.features |= weft::detail::feature_bit(feature::exact_fma);
    }));
  versions.push_back(std::move(module));
  return versions;
}

Pipeline pipeline() {
  return {
      multiversion<version_by_texture_units>,
      function_pass<use_shader_approximations>,
      multiversion<version_by_aliasing>,
      structured_optimisation(),
      partial_unrolling(),
      kernel_pass<align_buffer_accesses>,
      kernel_pass<soften_doubles>,
      multiversion<version_by_exact_fma>,
      exact_rounding(),
      kernel_pass<unflatten_local_ids>,
      lockstep_failure_handling(),
      memory_legalisation(),
      kernel_pass<emulate_wide_atomics>,
      kernel_pass<emulate_signed_extremes>,
      kernel_pass<add_storage_barriers>,
      kernel_pass<chain_subgroup_barriers>,
      kernel_pass<mark_fenced_accesses>,
      kernel_pass<access_by_words>,
      kernel_pass<check_array_sizes>,
      kernel_pass<chain_fences>,
      llvm_function_passes({"adce"}),  // A buffer that nothing really reads should take no binding.
      kernel_pass<call_accessors>,
      llvm_function_passes({"adce"}),
      function_pass<narrow_long_integers>,
      kernel_pass<expand_long_operations>,
      type_legalisation(),
      function_pass<test_nans_by_bits>,
      function_pass<halve_large_conversions>,
      function_pass<hide_float_algebra>,
      vulkan_workarounds(),  // WebGPU often runs on Vulkan's drivers.
      kernel_pass<join_returns>,
      function_pass<normalise_loops>,
  };
}

Expected<std::string> emit_wgsl(Module& module, image::Variant& variant) {
  variant.architecture = "wgsl";
  auto program = load_facts<image::WebGpuProgram>(module);
  program.constants = load_facts<ConstantBlock>(module).bytes;
  print_wgsl(module, program, variant);
  return encode_program(program);
}

}  // namespace

const Target& webgpu_target() {
  static const Target webgpu{.kind = target::webgpu,
                             .profile = {.pointers = Pointers::bindings,
                                         .final_stage = Stage::structured,
                                         .widest_integer = 32,
                                         .has_typed_buffers = true,
                                         .has_double = false,
                                         .has_half = false,
                                         .has_float_atomics = false,
                                         .estimates = Estimates::by_device,
                                         // For 32 lanes, a thread need not reserve memory for a whole tile.
                                         .matrix_lanes = {-32}},
                             .pipeline = pipeline,
                             .emit = emit_wgsl,
                             .versions = tested_versions_from<100>};
  return webgpu;
}

}  // namespace weft::compiler
