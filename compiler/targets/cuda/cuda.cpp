#include "compiler/targets/cuda/cuda.hpp"

#include "compiler/convergence/critical_sections.hpp"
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
#include "compiler/passes/polling.hpp"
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
constexpr unsigned default_baseline = 600;
/// From here on PTX has memory orders, and the threads of a warp make progress on their own.
constexpr unsigned volta = 700;

constexpr std::uint32_t small_parameter_bytes = 4096;
constexpr std::uint32_t large_parameter_bytes = 32764;  // From sm_70 and PTX 8.1.

bool has_large_parameters(const image::Kernel& kernel) {
  return kernel.argument_bytes > small_parameter_bytes - sizeof(image::LaunchContext);
}

Chip chip_for(unsigned version, const image::Kernel& kernel, Module& module) {
  Chip chip = *find_if(reverse(chips), [&](const Chip& each) { return each.version <= version; });
  chip.is_exact = chip.version == 900 && has_assembly(entry_of(module), {"wgmma.", "setmaxnreg."});
  if (has_large_parameters(kernel)) chip.ptx = std::max(chip.ptx, 81U);
  return chip;
}

/// Empty if the chip can take the kernel.
std::string refusal(const Chip& chip, const image::Kernel& kernel) {
  const std::uint32_t most =
      (chip.version >= volta ? large_parameter_bytes : small_parameter_bytes) / 8 * 8 - sizeof(image::LaunchContext);
  if (kernel.argument_bytes <= most) return "";
  return formatv("its arguments take {0} bytes, and the limit on {1} is {2}; put them in a buffer",
                 kernel.argument_bytes, chip.name(), most);
}

image::Variant refused(image::Variant variant, const std::string& reason) {
  variant.refusal = reason;
  return variant;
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

bool is_only_loaded(const Value* address) {
  return all_of(address->users(), [](const User* user) {
    return isa<LoadInst>(user) || (isa<GetElementPtrInst, AddrSpaceCastInst>(user) && is_only_loaded(user));
  });
}

/// Whether later chips would lose anything by running Pascal's code. Pascal has fences for memory orders, and must
/// copy a parameter to take its address.
bool gains_from_volta(Function& entry) {
  return any_of(instructions(entry), [](const Instruction& each) { return each.isAtomic() || each.isVolatile(); }) ||
         !all_of(make_pointer_range(entry.args()), is_only_loaded);
}

class CudaTarget final : public Target {
 public:
  CudaTarget(const std::set<unsigned>& named, Library& library)
      : is_named_(!named.empty()), baselines_(is_named_ ? named : std::set{default_baseline}), library_(library) {}

  std::vector<unsigned> versions(const std::set<unsigned>& tested) const override {
    std::set<unsigned> wanted = baselines_;
    wanted.insert(tested.begin(), tested.end());
    return from_baseline(*baselines_.begin(), std::move(wanted));
  }

  Expected<Variants> compile(Module& module, const image::Kernel& kernel, image::Variant variant) override {
    return compile_below(UINT_MAX, module, kernel, std::move(variant));
  }

  Expected<Variants> compile_below(unsigned next_version, Module& module, const image::Kernel& kernel,
                                   image::Variant variant) override {
    const Chip oldest = chip_for(variant.min_version, kernel, module);
    const bool spans_volta = oldest.version < volta && next_version > volta;
    const Chip best = spans_volta ? chip_for(volta, kernel, module) : oldest;
    const std::string too_large = refusal(oldest, kernel);
    if (!too_large.empty() && is_named_) return createStringError(too_large);
    if (!too_large.empty() && !spans_volta) return Variants{refused(std::move(variant), too_large)};

    // Pascal's locks are other code from the start. All else is optimised once for both.
    const std::unique_ptr<Module> locking =
        spans_volta && any_of(polls_of(entry_of(module)), may_wait) ? clone_kernel(module) : nullptr;
    // The kernel's own assembly may have instructions that Pascal lacks.
    const bool asks_for_volta =
        has_large_parameters(kernel) || any_of(all<CallInst>(entry_of(module)),
                                               [](const CallInst* call) { return assembly_target(*call).has_value(); });
    const image::Variant optimised = optimise(module, kernel, variant, best);
    if (!spans_volta || (!asks_for_volta && !gains_from_volta(entry_of(module))))
      return Variants{emit(module, optimised, oldest)};

    Variants variants{emit(*CloneModule(module), optimised, best)};
    if (!too_large.empty()) {
      variants.push_back(refused(std::move(variant), too_large));
    } else {
      variants.push_back(locking ? emit(*locking, optimise(*locking, kernel, variant, oldest), oldest)
                                 : emit(module, optimised, oldest));
    }
    return variants;
  }

 private:
  image::Variant optimise(Module& module, const image::Kernel& kernel, image::Variant variant, const Chip& chip) {
    Machine& machine = machine_for(chip);
    Optimiser& optimiser = machine.optimiser();
    machine.adopt(module);

    if (chip.version < volta) {
      enclose_critical_sections(entry_of(module), optimiser);
      variant.takes_context |= !calls_of(entry_of(module), Marker::context).empty();
    }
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
    lower_atomics(entry);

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
    return variant;
  }

  image::Variant emit(Module& module, image::Variant variant, const Chip& chip) {
    if (chip.version < volta) spell_all_orders_as_fences(entry_of(module));
    variant.architecture = chip.name();
    variant.min_version = std::max(variant.min_version, chip.version);
    variant.code = respell_miscompiled_instructions(
        guard_narrowing_stores(machine_for(chip).emit(module, CodeGenFileType::AssemblyFile)));
    return variant;
  }

  Machine& machine_for(const Chip& chip) {
    return machines_
        .try_emplace({chip.name(), chip.ptx}, Triple("nvptx64-nvidia-cuda"), chip.name(), "+ptx" + utostr(chip.ptx),
                     false)
        .first->second;
  }

  bool is_named_;  ///< the user chose the chips, and wants an error for any that cannot take a kernel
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
  return std::make_unique<CudaTarget>(baselines, library);
}

}  // namespace weft::compiler
