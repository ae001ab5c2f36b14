// The `opencl` target: OpenCL C 1.2, which every driver compiles, and the same kernel as SPIR-V.
#include "contract/programs/opencl.hpp"
#include "compiler/convergence/deferred_checks.hpp"
#include "compiler/convergence/votes.hpp"
#include "compiler/ir/facts.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/math_functions.hpp"
#include "compiler/ir/native_calls.hpp"
#include "compiler/ir/optimiser.hpp"
#include "compiler/ir/profile.hpp"
#include "compiler/legalise/doubles.hpp"
#include "compiler/legalise/exact_arithmetic.hpp"
#include "compiler/legalise/gather_objects.hpp"
#include "compiler/legalise/pipeline.hpp"
#include "compiler/legalise/types.hpp"
#include "compiler/link/library.hpp"
#include "compiler/optimise/approximations.hpp"
#include "compiler/pipeline/pass.hpp"
#include "compiler/targets/common/gpu.hpp"
#include "compiler/targets/common/texture_units.hpp"
#include "compiler/targets/opencl/printer.hpp"
#include "compiler/targets/opencl/spirv/spirv.hpp"
#include "compiler/targets/opencl/stored_pointers.hpp"
#include "compiler/targets/opencl/workarounds/lockstep.hpp"
#include "compiler/targets/opencl/workarounds/merges.hpp"
#include "compiler/targets/opencl/workarounds/passes.hpp"
#include "compiler/targets/opencl/workarounds/unified_barrier.hpp"
#include "compiler/targets/target.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {
namespace {

using weft::detail::feature_bit;

constexpr std::uint64_t exact_division = feature_bit(feature::exact_division),
                        exact_fma = feature_bit(feature::exact_fma);

void use_opencl_approximations(Function& function) {
  use_approximations(function, [](IRBuilderBase& builder, StringRef name, ArrayRef<Value*> operands) {
    return call_native(builder, "native_" + name.str(), operands);
  });
}

/// Asks for exact division and `fma` if the kernel has them. OpenCL rounds the rest of its arithmetic correctly.
void require_exact_arithmetic(Module& module, image::Variant& variant) {
  variant.architecture = "opencl1.2";
  variant.features |= wanted_arithmetic(module) & (exact_division | exact_fma);
}

/// A kernel with `double` gets a last version for the devices that lack it.
Versions version_by_double(std::unique_ptr<Module> module, const Profile& profile) {
  Versions versions = one_version(std::move(module));
  if (std::unique_ptr<Module> soft = profile.has_half ? nullptr : copy_without_doubles(*versions.front()))
    versions.push_back(std::move(soft));
  return versions;
}

/// Adds a version that does without exact division, and one that does without `fma` too. A driver's own software for
/// `fma` may be wrong: rusticl's gives a zero the product's sign.
Versions version_by_exact_arithmetic(std::unique_ptr<Module> module, const Profile& profile, Library& library,
                                     Optimiser& optimiser) {
  // A device with `half` that lacks the arithmetic takes one of the versions without `half`.
  if (profile.has_half) return one_version(std::move(module));
  image::Variant poorest;
  poorest.features = feature_bit(feature::exact_double_division);
  Versions versions;
  for (const std::uint64_t missing : {exact_division, exact_fma}) {
    if ((load_facts<image::Variant>(*module).features & missing) == 0) continue;
    // Devices without double share one version.
    if (profile.has_double) versions.push_back(clone_kernel(*module));
    for (Function* function : definitions_of(*module))
      (missing == exact_division ? round_divisions_exactly : emulate_multiply_adds)(*function, poorest);
    library.link_c_library(*module, optimiser, [](const MathFunction& /*left*/) { return true; });
    update_facts<image::Variant>(*module, [&](image::Variant& variant) { variant.features &= ~missing; });
  }
  versions.push_back(std::move(module));
  return versions;
}

Pipeline pipeline() {
  return {
      multiversion<version_by_texture_units>,
      function_pass<use_opencl_approximations>,
      kernel_pass<require_exact_arithmetic>,
      multiversion<version_by_half>,
      structured_optimisation(),
      multiversion<version_by_double>,
      kernel_pass<soften_doubles>,
      multiversion<version_for_lockstep>,
      multiversion<version_by_exact_arithmetic>,
      multiversion<version_by_stored_pointers>,
      kernel_pass<confine_stored_pointers>,
      kernel_pass<check_stored_textures>,
      // The driver that needs the lockstep version runs one thread at a time, so its locks need no help.
      only_if<is_lockstep>(
          {kernel_pass<defer_failure_checks>, kernel_pass<unify_barriers>, kernel_pass<expand_barrier_votes>},
          lockstep_failure_handling()),
      memory_legalisation(),
      type_legalisation(),
      opencl_workarounds(),
      function_pass<normalise_loops>,
      only_if<is_lockstep>({kernel_pass<keep_merges_in_memory>}),
  };
}

Expected<std::string> emit_opencl_program(Module& module, image::Variant& variant) {
  const SmallVector<KernelParameter> parameters = kernel_parameters(module);
  image::OpenClProgram program{print_opencl_c(module, variant, parameters), load_facts<ConstantBlock>(module).bytes};
  for (const KernelParameter& parameter : parameters) program.parameters.push_back({parameter.kind, parameter.offset});
  add_spirv(program, module, variant, parameters);
  return encode_program(program);
}

}  // namespace

const Target& opencl_target() {
  static const Target opencl{.kind = target::opencl,
                             .profile = {.pointers = Pointers::bindings,
                                         .final_stage = Stage::structured,
                                         .widest_integer = 64,
                                         .has_half = false,
                                         .has_float_atomics = false,
                                         // OpenCL 1.2 cannot read and write one image in a kernel.
                                         .texture_units = TextureUnits::read_only,
                                         .has_texture_handles = false,
                                         .has_math_library = true,
                                         .avoided_math_functions = faulty_math_functions()},
                             .pipeline = pipeline,
                             .emit = emit_opencl_program,
                             .versions = tested_versions_from<120>,
                             .arrange = prefer_lockstep};
  return opencl;
}

}  // namespace weft::compiler
