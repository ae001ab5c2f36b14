// The `metal` target: Metal Shading Language, which macOS compiles when a kernel is first launched.
#include "contract/programs/metal.hpp"
#include "compiler/analysis/target_support.hpp"
#include "compiler/emit/c_family/prelude.hpp"
#include "compiler/emit/c_family/printer.hpp"
#include "compiler/emit/structured_form.hpp"
#include "compiler/ir/facts.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/native_calls.hpp"
#include "compiler/ir/objects.hpp"
#include "compiler/ir/profile.hpp"
#include "compiler/legalise/doubles.hpp"
#include "compiler/legalise/gather_objects.hpp"
#include "compiler/legalise/memory.hpp"
#include "compiler/legalise/pipeline.hpp"
#include "compiler/legalise/types.hpp"
#include "compiler/optimise/approximations.hpp"
#include "compiler/pipeline/pass.hpp"
#include "compiler/targets/common/gpu.hpp"
#include "compiler/targets/common/texture_units.hpp"
#include "compiler/targets/metal/dialect.hpp"
#include "compiler/targets/metal/interface.hpp"
#include "compiler/targets/target.hpp"
#include "contract/kernel.hpp"

#include <llvm/Support/xxhash.h>

namespace weft::compiler {
namespace {

constexpr unsigned first_version_with_fences = 320;

/// Uses Metal's `fast::` functions where approximation is allowed. All other arithmetic is still compiled in safe mode.
void use_metal_approximations(Function& function) {
  use_approximations(function, [](IRBuilderBase& builder, StringRef name, ArrayRef<Value*> operands) {
    return call_native(builder, "fast::" + name.str(), operands);
  });
}

/// A kernel with more pointers than Metal has bindings reaches all its buffers by their addresses.
void choose_metal_pointers(const image::Variant& variant, Profile& profile) {
  const std::size_t tables = (variant.features & weft::detail::feature_bit(feature::texture_units)) != 0 ? 1 : 0;
  if (variant.resources.size() + tables > MetalInterface::max_bound_pointers) profile.pointers = Pointers::physical;
}

/// Metal adds to a float atomically only in a buffer.
void emulate_shared_float_atomics(Function& entry) {
  const auto is_in_shared_float = [](Instruction* access) {
    if (!access->isAtomic() || address_of(*access) == nullptr || !accessed_type(*access)->isFloatTy()) return false;
    const Value* const object = location_of(*access).object;
    return object != nullptr && is_shared(kind_of(*object));
  };
  for (Instruction* access : filter_to_vector(all<Instruction>(entry), is_in_shared_float)) emulate_atomic(*access, 4);
}

bool has_fences(Module& module) { return !all<FenceInst>(entry_of(module)).empty(); }

/// A kernel with fences needs Metal 3.2, and older devices get a refusal that says so.
Versions version_by_metal_fences(std::unique_ptr<Module> module, const image::Variant& common) {
  if (!has_fences(*module) || common.min_version >= first_version_with_fences) return one_version(std::move(module));
  image::Variant older;
  older.target = common.target;
  older.subgroup_size = common.subgroup_size;
  older.min_version = common.min_version;
  Versions versions = one_version(with_variant(
      std::move(module), [](image::Variant& variant) { variant.min_version = first_version_with_fences; }));
  versions.push_back(refused_version(
      versions.front()->getContext(), older,
      "it has a fence or an atomic operation that is not relaxed, which takes Apple silicon and macOS 15"));
  return versions;
}

Pipeline pipeline() {
  return {
      multiversion<version_by_texture_units>,
      kernel_pass<choose_metal_pointers>,
      function_pass<use_metal_approximations>,
      structured_optimisation(),
      kernel_pass<soften_doubles>,
      function_pass<expand_intrinsics>,
      function_pass<flatten_aggregates>,
      lockstep_failure_handling(),
      memory_legalisation(),
      kernel_pass<check_atomic_widths>,
      kernel_pass<emulate_shared_float_atomics>,
      type_legalisation(),
      function_pass<normalise_loops>,
      multiversion<version_by_metal_fences>,
  };
}

/// Returns a name that hashes the code, so that one Metal library can hold the kernels of any programs. Equal kernels
/// share a name.
std::string function_name(const image::Variant& variant, StringRef code) {
  const std::string identity = formatv("{0}\n{1}\n{2}", variant.min_version, join(variant.texts, "\n"), code);
  return "weft_" + utohexstr(xxh3_64bits(identity), true, 16);
}

Expected<std::string> emit_metal_source(Module& module, image::Variant& variant) {
  image::MetalProgram program;
  program.constants = load_facts<ConstantBlock>(module).bytes;
  Prelude prelude;
  MetalInterface interface(module, prelude, program);
  const MetalDialect dialect(prelude, interface, has_fences(module));
  variant.architecture = has_fences(module) ? "metal3.2" : "metal3.0";
  variant.shared_bytes = std::clamp<std::uint64_t>(interface.static_shared_bytes, variant.shared_bytes, UINT32_MAX);

  const auto body_of = [&](Function& function) {
    const StringRef extra_arguments = interface.has_constants ? "constants" : "";
    return print_body(function, structure(function), dialect, interface.names, extra_arguments) + "}\n";
  };
  const SmallVector<Function*> functions = definitions_of(module);
  std::string before = interface.types;
  for (const auto [number, function] : enumerate(drop_end(functions))) {
    before += "\nstatic " + helper_heading(*function, number, interface.names,
                                           interface.has_constants ? MetalInterface::constants_parameter : "");
    before += body_of(*function);
  }
  before += '\n';
  if (const auto& size = variant.fixed_group_size; size[0] != 0)
    before += formatv("[[max_total_threads_per_threadgroup({0})]]\n", size[0] * size[1] * size[2]);
  const std::string after =
      "(\n    " + join(interface.parameters, ",\n    ") + ") {\n" + interface.locals + body_of(*functions.back());
  program.function = function_name(variant, before + after + program.constants);
  program.source = dialect.print_prelude() + before + "kernel void " + program.function + after;
  return encode_program(program);
}

}  // namespace

const Target& metal_target() {
  // Metal's own <cmath> lacks many functions, and promises less accuracy for others than Weft does.
  static const Target metal{.kind = target::metal,
                            .profile = {.pointers = Pointers::bindings,
                                        .final_stage = Stage::structured,
                                        .widest_integer = 64,
                                        .widest_atomic = 32,
                                        .has_double = false,
                                        // Few of Metal's formats can be both read and written in a kernel.
                                        .texture_units = TextureUnits::read_only,
                                        .matrix_lanes = {32}},
                            .pipeline = pipeline,
                            .emit = emit_metal_source,
                            .versions = tested_versions_from<300>};
  return metal;
}

}  // namespace weft::compiler
