#include "compiler/targets/metal/metal.hpp"

#include "compiler/passes/approximations.hpp"
#include "compiler/passes/importer.hpp"
#include "compiler/structure/legalise.hpp"
#include "compiler/structure/memory.hpp"
#include "compiler/structure/types.hpp"
#include "compiler/targets/metal/dialect.hpp"
#include "compiler/targets/metal/doubles.hpp"

#include <llvm/Support/xxhash.h>

namespace weft::compiler {
namespace {

constexpr unsigned oldest_version = 300, first_version_with_fences = 320;

/// The rest is still compiled in safe mode.
Value* approximation(IRBuilderBase& builder, StringRef name, ArrayRef<Value*> operands) {
  return call_builtin(builder, "fast::" + name.str(), operands);
}

Error refuse_double_arithmetic(Module& module) {
  const Instruction* const found = find_double_arithmetic(module);
  if (found == nullptr) return Error::success();
  return make_error<Lack>("it computes with double, and Metal lacks fp64; use float, and an f after each constant",
                          *found);
}

/// Metal has atomics of 32 bits, and those of float only for buffers.
Error legalise_metal_atomics(Function& entry) {
  SmallVector<Instruction*> in_shared_floats;
  for (Instruction& access : instructions(entry)) {
    if (address_of(access) == nullptr || !access.isAtomic()) continue;
    if (accessed_type(access)->getPrimitiveSizeInBits() > 32)
      return make_error<Lack>("it has a 64-bit atomic operation, and Metal lacks int64_atomics", access);
    const Value* const object = location_of(access).object;
    if (accessed_type(access)->isFloatTy() && object != nullptr && is_shared(kind_of(*object)))
      in_shared_floats.push_back(&access);
  }
  for (Instruction* access : in_shared_floats) emulate_atomic(*access, 4);
  return Error::success();
}

/// Tells the code from all other code, so that one library may hold that of any programs. Equal kernels share it.
std::string function_name(const image::Variant& variant, StringRef code) {
  const std::string identity = formatv("{0}\n{1}\n{2}", variant.min_version, join(variant.texts, "\n"), code);
  return "weft_" + utohexstr(xxh3_64bits(identity), true, 16);
}

class MetalTarget final : public Target {
 public:
  explicit MetalTarget(Library& library) : library_(library) {}

  std::vector<unsigned> versions(const std::set<unsigned>& tested) const override {
    return from_baseline(oldest_version, tested);
  }

  std::vector<int> optional_matrix_lanes() const override { return {32}; }

  Expected<Variants> compile(Module& module, const image::Kernel& kernel, image::Variant variant) override {
    // Metal's own <cmath> lacks many functions, and promises less accuracy for others than Weft does.
    const Capabilities capabilities{.addresses = variant.pointers.size() > MetalInterface::most_bound_pointers,
                                    .mathematics = false,
                                    .float_atomics = true,
                                    .half = true};
    // First before any library is linked, while the lines are the user's.
    if (Error error = refuse_double_arithmetic(module)) return error;
    for (Function* function : definitions_of(module)) use_approximations(*function, approximation);
    optimise_structured(module, capabilities, library_, optimiser_);
    if (Error error = refuse_double_arithmetic(module)) return error;
    for (Function* function : definitions_of(module)) {
      expand_intrinsics(*function);
      flatten_aggregates(*function);
      keep_doubles_as_bits(*function);
    }

    image::MetalProgram program;
    program.constants = resolve_memory(module, capabilities, optimiser_, variant);
    if (Error error = legalise_metal_atomics(entry_of(module))) return error;
    finish_structured(module, optimiser_, variant);
    const bool has_fences = !all<FenceInst>(entry_of(module)).empty();
    print(module, kernel, variant, program, has_fences);
    variant.code = encode(program);
    variant.architecture = has_fences ? "metal3.2" : "metal3.0";
    if (!has_fences || variant.min_version >= first_version_with_fences) return Variants{std::move(variant)};

    image::Variant refused;
    refused.target = variant.target;
    refused.subgroup_size = variant.subgroup_size;
    refused.min_version = std::exchange(variant.min_version, first_version_with_fences);
    refused.refusal =
        "it has a fence or an atomic operation that is not relaxed, which takes Apple silicon and macOS 15";
    return Variants{std::move(variant), std::move(refused)};
  }

 private:
  void print(Module& module, const image::Kernel& kernel, image::Variant& variant, image::MetalProgram& program,
             bool has_fences) {
    const SmallVector<Function*> functions = definitions_of(module);
    const auto forms = map_to_vector(functions, [&](Function* function) { return structure(*function, optimiser_); });
    MetalInterface interface(module, kernel, program);
    const MetalDialect dialect(interface, has_fences);
    variant.shared_bytes = std::clamp<std::uint64_t>(interface.static_shared_bytes, variant.shared_bytes, UINT32_MAX);

    const auto body_of = [&](Function& function, const StructuredForm& form) {
      return print_body(function, form, dialect, interface.names, interface.has_constants ? "constants" : "") + "}\n";
    };
    std::string before = interface.types;
    for (const auto [number, function, form] : enumerate(drop_end(functions), drop_end(forms))) {
      before += "\nstatic " + helper_heading(*function, number, interface.names,
                                             interface.has_constants ? MetalInterface::constants_parameter : "");
      before += body_of(*function, form);
    }
    before += '\n';
    if (const auto& size = variant.fixed_group_size; size[0] != 0)
      before += formatv("[[max_total_threads_per_threadgroup({0})]]\n", size[0] * size[1] * size[2]);
    const std::string after = "(\n    " + join(interface.parameters, ",\n    ") + ") {\n" + interface.locals +
                              body_of(*functions.back(), forms.back());
    program.function = function_name(variant, before + after + program.constants);
    const std::string code = before + "kernel void " + program.function + after;
    program.source = MetalDialect::prelude(code) + code;
  }

  Library& library_;
  Optimiser optimiser_;
};

}  // namespace

Expected<std::unique_ptr<Target>> create_metal_target(ArrayRef<StringRef> /*chips*/, const Triple& /*host*/,
                                                      Library& library) {
  return std::make_unique<MetalTarget>(library);
}

}  // namespace weft::compiler
