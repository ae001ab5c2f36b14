#include "compiler/targets/cuda/cuda.hpp"

#include "compiler/convergence/deferred_checks.hpp"
#include "compiler/convergence/failing_threads.hpp"
#include "compiler/passes/address_spaces.hpp"
#include "compiler/passes/assembly.hpp"
#include "compiler/passes/branches.hpp"
#include "compiler/passes/copies.hpp"
#include "compiler/passes/importer.hpp"
#include "compiler/passes/legality.hpp"
#include "compiler/passes/markers.hpp"
#include "compiler/passes/nan_signs.hpp"
#include "compiler/targets/cuda/instructions.hpp"
#include "compiler/targets/cuda/ptxas_faults.hpp"
#include "compiler/targets/machine.hpp"
#include "image/report.hpp"

#include <llvm/IR/IntrinsicsNVPTX.h>

namespace weft::compiler {
namespace {

struct Chip {
  unsigned version;
  unsigned ptx;           ///< the PTX version to emit: 7.8 (driver 520), unless the chip came later
  bool is_exact = false;  ///< with the instructions that no other chip has

  std::string name() const { return "sm_" + utostr(version / 10) + (is_exact ? "a" : ""); }
};

constexpr Chip chips[] = {{600, 78}, {610, 78}, {620, 78}, {700, 78},  {720, 78},  {750, 78},  {800, 78}, {860, 78},
                          {870, 78}, {890, 78}, {900, 80}, {1000, 86}, {1030, 88}, {1200, 87}, {1210, 88}};
constexpr unsigned default_baseline = 700;

constexpr std::uint32_t small_parameter_bytes = 4096;
constexpr std::uint32_t large_parameter_bytes = 32764;  // From sm_70 and PTX 8.1.

Chip chip_for(unsigned version) {
  return *find_if(reverse(chips), [&](const Chip& chip) { return chip.version <= version; });
}

/// Parameter 0 is the argument block, and parameter 1 the context if the kernel reads it.
Function& make_kernel(Module& module, const image::Kernel& kernel, const image::Variant& variant) {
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
  if (has_assembly(entry, {"tensor"})) entry.addParamAttr(0, Attribute::get(context, "nvvm.grid_constant"));
  if (variant.takes_context) pass_by_value(1, sizeof(image::LaunchContext), alignof(image::LaunchContext));

  entry.setCallingConv(CallingConv::PTX_Kernel);
  if (const auto& size = variant.fixed_group_size; size[0] != 0)
    entry.addFnAttr("nvvm.reqntid", formatv("{0},{1},{2}", size[0], size[1], size[2]).str());
  if (const auto& size = variant.cluster_size; size[0] != 0)
    entry.addFnAttr("nvvm.cluster_dim", formatv("{0},{1},{2}", size[0], size[1], size[2]).str());
  if (variant.resident_groups != 0) entry.addFnAttr("nvvm.minctasm", utostr(variant.resident_groups));
  return entry;
}

/// No group has 16 MiB of shared memory, but ptxas does not know that.
Value* varying_zero(IRBuilderBase& builder) {
  const auto read = [&](Intrinsic::ID which) { return builder.CreateIntrinsic(builder.getInt32Ty(), which, {}); };
  Value* const zero = builder.CreateLShr(read(Intrinsic::nvvm_read_ptx_sreg_dynamic_smem_size), 24);
  return builder.CreateAnd(zero, read(Intrinsic::nvvm_read_ptx_sreg_laneid));
}

void leave_by_trapping(Function& entry) {
  for (CallInst* leave : calls_of(entry, Marker::leave))
    replace(*leave, IRBuilder<>(leave).CreateIntrinsic(Intrinsic::trap, {}));
}

class CudaTarget final : public Target {
 public:
  CudaTarget(std::set<unsigned> baselines, Library& library) : baselines_(std::move(baselines)), library_(library) {}

  std::vector<unsigned> versions(const std::set<unsigned>& tested) const override {
    std::set<unsigned> wanted = baselines_;
    wanted.insert(tested.begin(), tested.end());
    return from_baseline(*baselines_.begin(), std::move(wanted));
  }

  Expected<Variants> compile(Module& module, const image::Kernel& kernel, image::Variant variant) override {
    Chip chip = chip_for(variant.min_version);
    chip.is_exact = chip.version == 900 && has_assembly(entry_of(module), {"wgmma.", "setmaxnreg."});
    variant.architecture = chip.name();
    const std::uint32_t most =
        (chip.version >= 700 ? large_parameter_bytes : small_parameter_bytes) / 8 * 8 - sizeof(image::LaunchContext);
    if (kernel.argument_bytes > most)
      return createStringError(
          formatv("its arguments take {0} bytes, and the limit on {1} is {2}; put them in a buffer",
                  kernel.argument_bytes, chip.name(), most));
    if (kernel.argument_bytes > small_parameter_bytes - sizeof(image::LaunchContext))
      chip.ptx = std::max(chip.ptx, 81U);

    Machine& machine = machine_for(chip);
    Optimiser& optimiser = machine.optimiser();
    machine.adopt(module);

    // Nothing could release the threads and the other groups that wait at these for one that has failed.
    if (has_assembly(entry_of(module), {"mbarrier.", "wgmma.", "barrier.cluster", "barrier.cta"}))
      leave_by_trapping(entry_of(module));
    // A collective in assembly would wait for a failed lane unless that has returned.
    if (has_assembly(entry_of(module), {".sync"})) {
      leave_by_returning(entry_of(module));
    } else {
      defer_failure_checks(entry_of(module), optimiser);
      leave_together(entry_of(module), optimiser);
    }
    link_mathematics(module, library_, optimiser);
    Function& entry = make_kernel(module, kernel, variant);
    expand_small_copies(entry);
    cast_to_known_spaces(entry);
    lower_cuda_markers(entry, variant.takes_context ? entry.getArg(1) : nullptr);
    place_shared_memory(entry, warp_size, variant);
    lower_atomics(entry, chip.version);

    without_speculating_division(module, [&] {
      // Without a space, LLVM 22 takes a choice between a constant table and a variable for private.
      optimiser.run(module, "generic-to-nvvm");
      optimise_for_gpu(module, optimiser);
    });
    // The optimiser may have made new calls.
    link_mathematics(module, library_, optimiser);

    for (Function& function : module) {
      expand_long_copies(function);
      split_returns(function);
      // After a loop with two entries, ptxas may not bring a warp together again for the next barrier.
      make_reducible(function, optimiser);
      keep_reducible(function);
      vary_skipped_exits(function, varying_zero);
      keep_nan_signs(function);
    }

    variant.private_bytes = private_bytes(module);
    variant.code =
        respell_miscompiled_instructions(guard_narrowing_stores(machine.emit(module, CodeGenFileType::AssemblyFile)));
    return Variants{std::move(variant)};
  }

 private:
  Machine& machine_for(const Chip& chip) {
    return machines_
        .try_emplace({chip.name(), chip.ptx}, Triple("nvptx64-nvidia-cuda"), chip.name(), "+ptx" + utostr(chip.ptx),
                     false)
        .first->second;
  }

  std::set<unsigned> baselines_;
  Library& library_;
  std::map<std::pair<std::string, unsigned>, Machine> machines_;
};

}  // namespace

Expected<std::unique_ptr<Target>> create_cuda_target(ArrayRef<StringRef> names, const Triple& /*host*/,
                                                     Library& library) {
  std::set<unsigned> baselines;
  for (const StringRef name : names) {
    const Chip* const chip = find_if(chips, [&](const Chip& known) { return known.name() == name; });
    if (chip == std::end(chips))
      return createStringError("--weft-targets: '" + name + "' is not one of " +
                               join(map_to_vector(chips, [](const Chip& known) { return known.name(); }), ", "));
    baselines.insert(chip->version);
  }
  if (baselines.empty()) baselines.insert(default_baseline);
  return std::make_unique<CudaTarget>(std::move(baselines), library);
}

}  // namespace weft::compiler
