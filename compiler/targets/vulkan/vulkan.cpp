// The `vulkan` target: SPIR-V 1.5 compute shaders.
#include "contract/programs/vulkan.hpp"
#include "compiler/ir/facts.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/optimiser.hpp"
#include "compiler/ir/profile.hpp"
#include "compiler/legalise/doubles.hpp"
#include "compiler/legalise/exact_arithmetic.hpp"
#include "compiler/legalise/gather_objects.hpp"
#include "compiler/legalise/memory.hpp"
#include "compiler/legalise/pipeline.hpp"
#include "compiler/legalise/types.hpp"
#include "compiler/legalise/words.hpp"
#include "compiler/optimise/aliasing.hpp"
#include "compiler/optimise/buffer_alignment.hpp"
#include "compiler/pipeline/pass.hpp"
#include "compiler/targets/common/gpu.hpp"
#include "compiler/targets/common/shaders.hpp"
#include "compiler/targets/common/texture_units.hpp"
#include "compiler/targets/target.hpp"
#include "compiler/targets/vulkan/divisions.hpp"
#include "compiler/targets/vulkan/inputs.hpp"
#include "compiler/targets/vulkan/shared_vectors.hpp"
#include "compiler/targets/vulkan/workarounds/passes.hpp"
#include "compiler/targets/vulkan/writer.hpp"
#include "contract/kernel.hpp"

#include <weft/contract/tile_layout.hpp>

namespace weft::compiler {
namespace {

using weft::detail::feature_bit;

constexpr std::uint64_t float_atomics = feature_bit(feature::float_atomics),
                        double_atomics = feature_bit(feature::double_atomics),
                        shared_int64_atomics = feature_bit(feature::shared_int64_atomics);

/// The features for the kernel's atomic additions.
std::uint64_t wanted_atomics(Module& module) {
  std::uint64_t wanted = 0;
  for (const AtomicRMWInst* update : all<AtomicRMWInst>(entry_of(module)))
    if (update->getOperation() == AtomicRMWInst::FAdd)
      wanted |= update->getType()->isFloatTy() ? float_atomics : update->getType()->isDoubleTy() ? double_atomics : 0;
  return wanted;
}

/// The sets of features that give different code, best first. They are those of real drivers: lavapipe has all exact
/// arithmetic, NVIDIA's lacks the division of floats, AMD's and Intel's that of doubles too, and some have none.
SmallVector<std::uint64_t> useful_feature_sets(Module& module) {
  const std::uint64_t wanted = wanted_arithmetic(module), atomics = wanted_atomics(module);
  // An exact fma also serves to refine an inexact quotient.
  const std::uint64_t refining = wanted != 0 ? feature_bit(feature::exact_fma) : 0;
  const std::uint64_t but_floats = wanted & ~feature_bit(feature::exact_division);
  SmallVector<std::uint64_t> levels{wanted, but_floats == wanted ? wanted : but_floats | refining, refining, 0};
  // Code for AMD's or Intel's matrix units serves no other driver.
  if (weft::detail::tiles::names_family(load_facts<image::Variant>(module).features)) levels = {refining};
  SetVector<std::uint64_t, SmallVector<std::uint64_t>> sets;
  for (const std::uint64_t arithmetic : levels) {
    for (const std::uint64_t additions : {atomics, atomics & float_atomics, std::uint64_t{0}})
      sets.insert(arithmetic | additions);
  }
  return sets.takeVector();
}

/// Makes a version for each useful set of features. Devices without double share one more, which needs none of them.
Versions version_by_vulkan_features(std::unique_ptr<Module> module) {
  Versions versions;
  for (const std::uint64_t features : useful_feature_sets(*module)) {
    Module& version = *versions.emplace_back(
        with_variant(clone_kernel(*module), [&](image::Variant& variant) { variant.features |= features; }));
    update_facts<Profile>(version, [&](Profile& profile) {
      profile.has_float_atomics = (features & float_atomics) != 0;
      profile.has_double_atomics = (features & double_atomics) != 0;
    });
  }
  if (std::unique_ptr<Module> soft = copy_without_doubles(*versions.back())) versions.push_back(std::move(soft));
  return versions;
}

/// A kernel with 64-bit atomics in shared memory gets a second version, with a lock, for devices that lack them.
Versions version_by_shared_atomics(std::unique_ptr<Module> module) {
  if (!has_wide_shared_atomics(entry_of(*module))) return one_version(std::move(module));
  std::unique_ptr<Module> locking = clone_kernel(*module);
  update_facts<image::Variant>(*locking,
                               [&](image::Variant& variant) { lock_wide_shared_atomics(entry_of(*locking), variant); });
  Versions versions = one_version(
      with_variant(std::move(module), [](image::Variant& variant) { variant.features |= shared_int64_atomics; }));
  versions.push_back(std::move(locking));
  return versions;
}

Pipeline pipeline() {
  return {
      multiversion<version_by_texture_units>,
      function_pass<use_shader_approximations>,
      multiversion<version_by_half>,
      multiversion<version_by_aliasing>,
      structured_optimisation(),
      partial_unrolling(),
      kernel_pass<align_buffer_accesses>,
      function_pass<expose_shared_vectors>,
      function_pass<expand_integer_divisions>,
      function_pass<widen_inexact_half_operations>,  // The quotients that it makes must be exact too.
      multiversion<version_by_vulkan_features>,
      kernel_pass<soften_doubles>,
      exact_rounding(),
      kernel_pass<unflatten_local_ids>,
      lockstep_failure_handling(),
      memory_legalisation(),
      multiversion<version_by_shared_atomics>,
      kernel_pass<place_inputs>,
      kernel_pass<access_by_words>,
      type_legalisation(),
      vulkan_workarounds(),
      function_pass<normalise_loops>,
  };
}

std::vector<int> matrix_layouts() {
  std::vector<int> all;
  for (const weft::detail::tiles::family kind : weft::detail::tiles::other_vulkan_families)
    all.push_back(matrix_lanes_of(kind));
  // -32 is a subgroup of 32 without matrix instructions. On NVIDIA, the fallback for any subgroup size needs too much
  // private memory.
  all.insert(all.end(), {32, 8, -32});
  return all;
}

Expected<std::string> emit_spirv(Module& module, image::Variant& variant) {
  variant.architecture = "spirv1.5";
  const auto inputs = load_facts<VulkanInputs>(module);
  return encode_program(image::VulkanProgram{write_spirv(module), load_facts<ConstantBlock>(module).bytes,
                                             inputs.reads_argument_buffer, inputs.takes_large_push_constants,
                                             inputs.fits_large_push_constants});
}

}  // namespace

const Target& vulkan_target() {
  static const Target vulkan{.kind = target::vulkan,
                             .profile = {.pointers = Pointers::physical,
                                         .final_stage = Stage::structured,
                                         .widest_integer = 64,
                                         .has_half = false,
                                         .estimates = Estimates::by_device,
                                         .texture_units = TextureUnits::read_write,
                                         .matrix_lanes = matrix_layouts()},
                             .pipeline = pipeline,
                             .emit = emit_spirv,
                             .versions = tested_versions_from<120>};
  return vulkan;
}

}  // namespace weft::compiler
