#include "compiler/targets/vulkan/vulkan.hpp"

#include "compiler/passes/importer.hpp"
#include "compiler/passes/markers.hpp"
#include "compiler/structure/legalise.hpp"
#include "compiler/targets/vulkan/words.hpp"
#include "compiler/targets/vulkan/writer.hpp"
#include "image/vulkan_program.hpp"

namespace weft::compiler {
namespace {

using weft::detail::feature_bit;

/// The support function that gives an operation the host's result, on a device with or without an exact fma.
StringRef exact_form(const Instruction& operation, bool exact_fma) {
  const auto* const call = dyn_cast<IntrinsicInst>(&operation);
  const Intrinsic::ID id = call != nullptr ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
  if (!exact_fma) return id != Intrinsic::fma ? "" : operation.getType()->isFloatTy() ? "soft_fmaf" : "soft_fma";
  if (id != Intrinsic::sqrt && operation.getOpcode() != Instruction::FDiv) return "";
  // Vulkan's own are good to 2.5 ULP, which is enough for libclc and for -ffast-math.
  if (!operation.getType()->isFloatTy() || operation.hasApproxFunc() ||
      cast<FPMathOperator>(operation).getFPAccuracy() >= 2.5F)
    return "";
  return id == Intrinsic::sqrt ? "exact_sqrtf" : "exact_dividef";
}

void call_exact_forms(Function& function, bool exact_fma) {
  for (Instruction* operation : all<Instruction>(function)) {
    const StringRef name = exact_form(*operation, exact_fma);
    if (name.empty()) continue;
    const SmallVector<Value*> operands(drop_end(operation->operands(), isa<CallInst>(operation) ? 1 : 0));
    auto* type =
        FunctionType::get(operation->getType(), SmallVector<Type*>(operands.size(), operation->getType()), false);
    replace(*operation,
            IRBuilder<>(operation).CreateCall(function.getParent()->getOrInsertFunction(name, type), operands));
  }
}

/// The workgroup is one row, and local_id(0) the place in it.
void unflatten_local_ids(Function& entry, const std::array<std::uint32_t, 3>& fixed) {
  for (CallInst* call : calls_of(entry, Marker::local_id)) {
    IRBuilder<> builder(call);
    const auto size = [&](unsigned axis) -> Value* {
      if (fixed[axis] != 0) return builder.getInt32(fixed[axis]);
      return emit(builder, Marker::group_size, {builder.getInt32(axis)});
    };
    replace(*call, select_axis(builder, *call, [&](unsigned axis) {
      Value* index = emit(builder, Marker::local_id, {builder.getInt32(0)});
      for (unsigned lower = 0; lower < axis; ++lower) index = builder.CreateUDiv(index, size(lower));
      const bool is_last =
          std::all_of(fixed.begin() + axis + 1, fixed.end(), [](std::uint32_t higher) { return higher == 1; });
      return is_last ? index : builder.CreateURem(index, size(axis));
    }));
  }
}

/// The choices for an optional feature, best first.
SmallVector<bool> choices(Module& module, function_ref<bool(const Instruction&)> would_use) {
  for (Function& function : module)
    if (any_of(instructions(function), would_use)) return {true, false};
  return {false};
}

class VulkanTarget final : public Target {
 public:
  explicit VulkanTarget(Library& library) : library_(library) {}

  std::vector<unsigned> versions(const std::set<unsigned>& tested) const override { return from_baseline(120, tested); }

  Expected<Variants> compile(Module& module, const image::Kernel& /*kernel*/, image::Variant variant) override {
    variant.architecture = "spirv1.5";
    optimise_structured(module, capabilities(false), library_, optimiser_);
    const auto adds_floats = [](const Instruction& instruction) {
      const auto* const update = dyn_cast<AtomicRMWInst>(&instruction);
      return update != nullptr && update->getOperation() == AtomicRMWInst::FAdd && update->getType()->isFloatTy();
    };
    const auto needs_fma = [](const Instruction& instruction) {
      return !exact_form(instruction, true).empty() || !exact_form(instruction, false).empty();
    };
    Variants variants;
    for (const bool exact_fma : choices(module, needs_fma))
      for (const bool float_atomics : choices(module, adds_floats))
        variants.push_back(build(*clone_kernel(module), variant, exact_fma, float_atomics));
    return variants;
  }

 private:
  static Capabilities capabilities(bool float_atomics) {
    return {.addresses = true, .mathematics = false, .float_atomics = float_atomics};
  }

  image::Variant build(Module& module, image::Variant variant, bool exact_fma, bool float_atomics) {
    for (Function* function : definitions_of(module)) call_exact_forms(*function, exact_fma);
    library_.link_c_library(module, optimiser_);
    // Joins the tests of a quotient into one branch.
    optimiser_.run(module, "function(simplifycfg<no-speculate-blocks;bonus-inst-threshold=4>,early-cse)");
    if (exact_fma) variant.features |= feature_bit(feature::exact_fma);
    unflatten_local_ids(entry_of(module), variant.fixed_group_size);

    image::VulkanProgram program;
    program.constants = resolve_memory(module, capabilities(float_atomics), optimiser_, variant);
    program.reads_argument_buffer = place_inputs(module);
    const WordLayouts layouts = access_by_words(module);
    finish_structured(module, optimiser_, variant);
    program.spirv = write_spirv(module, layouts, optimiser_);
    variant.code = encode(program);
    return variant;
  }

  Library& library_;
  Optimiser optimiser_;
};

}  // namespace

Expected<std::unique_ptr<Target>> create_vulkan_target(ArrayRef<StringRef> /*chips*/, const Triple& /*host*/,
                                                       Library& library) {
  return std::make_unique<VulkanTarget>(library);
}

}  // namespace weft::compiler
