#include "compiler/targets/vulkan/vulkan.hpp"

#include "compiler/passes/approximations.hpp"
#include "compiler/passes/importer.hpp"
#include "compiler/passes/markers.hpp"
#include "compiler/passes/unroll.hpp"
#include "compiler/structure/driver_faults.hpp"
#include "compiler/structure/exact_arithmetic.hpp"
#include "compiler/structure/legalise.hpp"
#include "compiler/structure/memory.hpp"
#include "compiler/structure/rounding.hpp"
#include "compiler/targets/vulkan/conversions.hpp"
#include "compiler/targets/vulkan/words.hpp"
#include "compiler/targets/vulkan/writer.hpp"
#include "image/vulkan_program.hpp"

namespace weft::compiler {
namespace {

using weft::detail::feature_bit;

constexpr std::uint64_t float_atomics = feature_bit(feature::float_atomics),
                        shared_int64_atomics = feature_bit(feature::shared_int64_atomics);

bool adds_floats_atomically(Module& module) {
  return any_of(all<AtomicRMWInst>(entry_of(module)), [](const AtomicRMWInst* update) {
    return update->getOperation() == AtomicRMWInst::FAdd && update->getType()->isFloatTy();
  });
}

/// The sets of features that give different code, best first. They are those of real drivers: lavapipe has all exact
/// arithmetic, NVIDIA's lacks the division of floats, AMD's and Intel's that of doubles too, and some have none.
SmallVector<std::uint64_t> useful_feature_sets(Module& module) {
  const std::uint64_t wanted = wanted_arithmetic(module);
  // An exact fma also serves to refine an inexact quotient.
  const std::uint64_t refining = wanted != 0 ? feature_bit(feature::exact_fma) : 0;
  const std::uint64_t but_floats = wanted & ~feature_bit(feature::exact_division);
  SetVector<std::uint64_t, SmallVector<std::uint64_t>> sets;
  for (const std::uint64_t arithmetic :
       {wanted, but_floats == wanted ? wanted : but_floats | refining, refining, std::uint64_t{0}}) {
    if (adds_floats_atomically(module)) sets.insert(arithmetic | float_atomics);
    sets.insert(arithmetic);
  }
  return sets.takeVector();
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

/// A count of groups is positive even as an int, which no driver knows.
void lower_hidden_zeros(Function& function) {
  for (CallInst* call : calls_of(function, Marker::hidden_zero)) {
    IRBuilder<> builder(call);
    const Location place{&object_of(*function.getParent(), ObjectKind::context),
                         builder.getInt32(offsetof(image::DispatchContext, group_count))};
    Value* const count = builder.CreateLoad(builder.getInt32Ty(), create_address(builder, place));
    replace(*call, builder.CreateBinaryIntrinsic(Intrinsic::smin, count, builder.getInt32(0)));
  }
}

/// Vulkan's plain division and square root are approximations already.
Value* approximation(IRBuilderBase& builder, StringRef name, ArrayRef<Value*> operands) {
  if (name == "divide" || name == "sqrt") return nullptr;
  Module& module = *builder.GetInsertBlock()->getModule();
  CallInst* const call = builder.CreateCall(
      module.getOrInsertFunction(("approximate_" + name + "f").str(), builder.getFloatTy(), builder.getFloatTy()),
      operands);
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  call->addFnAttr(Attribute::WillReturn);
  return call;
}

class VulkanTarget final : public Target {
 public:
  explicit VulkanTarget(Library& library) : library_(library) {}

  std::vector<unsigned> versions(const std::set<unsigned>& tested) const override { return from_baseline(120, tested); }

  /// NVIDIA's threads have too little memory for tiles of any width.
  std::vector<int> optional_matrix_lanes() const override { return {32, 8, -32}; }

  Expected<Variants> compile(Module& module, const image::Kernel& /*kernel*/, image::Variant variant) override {
    variant.architecture = "spirv1.5";
    for (Function* function : definitions_of(module)) use_approximations(*function, approximation);
    optimise_structured(module, capabilities(0), library_, optimiser_);
    // Vulkan's drivers, unlike C compilers, unroll only what they can unroll whole.
    for (Function* function : definitions_of(module)) {
      optimiser_.run(*function, "loop-simplify,lcssa");
      choose_unrolling(*function, true);
      optimiser_.run(*function, "loop-unroll,instcombine<no-verify-fixpoint>,simplifycfg<no-speculate-blocks>");
    }
    Variants variants;
    for (const std::uint64_t features : useful_feature_sets(module)) {
      variants.push_back(build(*clone_kernel(module), variant, features | shared_int64_atomics));
      if ((variants.back().features & shared_int64_atomics) != 0)
        variants.push_back(build(*clone_kernel(module), variant, features));
    }
    return variants;
  }

 private:
  static Capabilities capabilities(std::uint64_t features) {
    return {.addresses = true, .mathematics = false, .float_atomics = (features & float_atomics) != 0};
  }

  image::Variant build(Module& module, image::Variant variant, std::uint64_t features) {
    for (Function* function : definitions_of(module)) {
      round_divisions_exactly(*function, features);
      emulate_multiply_adds(*function, features);
    }
    library_.link_c_library(module, optimiser_);
    // Joins the tests of a quotient into one branch.
    optimiser_.run(module, "function(simplifycfg<no-speculate-blocks;bonus-inst-threshold=4>,early-cse)");
    variant.features |= features & ~shared_int64_atomics;
    unflatten_local_ids(entry_of(module), variant.fixed_group_size);

    image::VulkanProgram program;
    program.constants = resolve_memory(module, capabilities(features), optimiser_, variant);
    if (has_wide_shared_atomics(entry_of(module))) {
      if ((features & shared_int64_atomics) == 0) variant.shared_bytes += lock_wide_shared_atomics(entry_of(module));
      variant.features |= features & shared_int64_atomics;
    }
    program.reads_argument_buffer = place_inputs(module);
    const WordLayouts layouts = access_by_words(module);
    finish_structured(module, optimiser_, variant);
    for (Function* function : definitions_of(module)) {
      split_long_conversions(*function);
      // Without AVX-512, lavapipe's functions leave any double above 2^24 as it is.
      expand_rounding(*function, Type::DoubleTyID);
      avoid_vulkan_faults(*function);
      lower_hidden_zeros(*function);
    }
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
