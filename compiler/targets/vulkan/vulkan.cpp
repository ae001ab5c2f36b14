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

constexpr std::uint64_t exact_fma = feature_bit(feature::exact_fma),
                        exact_division = feature_bit(feature::exact_division),
                        float_atomics = feature_bit(feature::float_atomics);

/// The feature that lets a device do the operation itself and still get the host's result, if there is one.
std::uint64_t wanted_feature(const Instruction& operation) {
  if (const auto* update = dyn_cast<AtomicRMWInst>(&operation))
    return update->getOperation() == AtomicRMWInst::FAdd && update->getType()->isFloatTy() ? float_atomics : 0;
  const auto* const call = dyn_cast<IntrinsicInst>(&operation);
  const Intrinsic::ID id = call != nullptr ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
  if (id == Intrinsic::fma) return exact_fma;
  if ((id != Intrinsic::sqrt && operation.getOpcode() != Instruction::FDiv) || !operation.getType()->isFloatTy())
    return 0;
  // Vulkan's 2.5 ULP are enough for libclc and for -ffast-math.
  return operation.hasApproxFunc() || cast<FPMathOperator>(operation).getFPAccuracy() >= 2.5F ? 0 : exact_division;
}

/// The sets of features that give different code, best first.
SmallVector<std::uint64_t> useful_feature_sets(Module& module) {
  std::uint64_t wanted = 0;
  for (Function& function : module)
    for (const Instruction& instruction : instructions(function)) wanted |= wanted_feature(instruction);
  SetVector<std::uint64_t, SmallVector<std::uint64_t>> sets;
  // An exact fma also serves to refine an inexact quotient.
  const std::uint64_t refining = (wanted & (exact_fma | exact_division)) != 0 ? exact_fma : 0;
  for (const std::uint64_t arithmetic : {wanted & ~float_atomics, refining, std::uint64_t{0}})
    for (const std::uint64_t atomics : {wanted & float_atomics, std::uint64_t{0}}) sets.insert(arithmetic | atomics);
  return sets.takeVector();
}

/// Calls the support library for the arithmetic that a device with these features would get wrong.
void call_exact_forms(Function& function, std::uint64_t features) {
  for (Instruction* operation : all<Instruction>(function)) {
    const std::uint64_t missing = wanted_feature(*operation) & ~features;
    StringRef name;
    if (missing == exact_fma) {
      name = operation->getType()->isFloatTy() ? "soft_fmaf" : "soft_fma";
    } else if (missing == exact_division && (features & exact_fma) != 0) {
      name = isa<CallInst>(operation) ? "exact_sqrtf" : "exact_dividef";
    } else {
      continue;
    }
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

class VulkanTarget final : public Target {
 public:
  explicit VulkanTarget(Library& library) : library_(library) {}

  std::vector<unsigned> versions(const std::set<unsigned>& tested) const override { return from_baseline(120, tested); }

  Expected<Variants> compile(Module& module, const image::Kernel& /*kernel*/, image::Variant variant) override {
    variant.architecture = "spirv1.5";
    optimise_structured(module, capabilities(0), library_, optimiser_);
    Variants variants;
    for (const std::uint64_t features : useful_feature_sets(module))
      variants.push_back(build(*clone_kernel(module), variant, features));
    return variants;
  }

 private:
  static Capabilities capabilities(std::uint64_t features) {
    return {.addresses = true, .mathematics = false, .float_atomics = (features & float_atomics) != 0};
  }

  image::Variant build(Module& module, image::Variant variant, std::uint64_t features) {
    for (Function* function : definitions_of(module)) call_exact_forms(*function, features);
    library_.link_c_library(module, optimiser_);
    // Joins the tests of a quotient into one branch.
    optimiser_.run(module, "function(simplifycfg<no-speculate-blocks;bonus-inst-threshold=4>,early-cse)");
    variant.features |= features;
    unflatten_local_ids(entry_of(module), variant.fixed_group_size);

    image::VulkanProgram program;
    program.constants = resolve_memory(module, capabilities(features), optimiser_, variant);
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
