#include "compiler/targets/rocm/rocm.hpp"

#include "compiler/convergence/critical_sections.hpp"
#include "compiler/convergence/deferred_checks.hpp"
#include "compiler/convergence/failing_threads.hpp"
#include "compiler/convergence/votes.hpp"
#include "compiler/passes/address_spaces.hpp"
#include "compiler/passes/branches.hpp"
#include "compiler/passes/copies.hpp"
#include "compiler/passes/importer.hpp"
#include "compiler/targets/rocm/code_object.hpp"
#include "compiler/targets/rocm/instructions.hpp"
#include "image/rocm_program.hpp"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Support/AMDGPUAddrSpace.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/thread.h>

#include <list>

namespace weft::compiler {
namespace {

cl::opt<std::string> chips_option("weft-rocm-chips", cl::desc("Stands in for WEFT_ROCM_CHIPS"));

constexpr StringLiteral default_chips = "gfx90a,gfx9-4-generic,gfx10-3-generic,gfx11-generic,gfx12-generic";
constexpr unsigned stack_bytes = 256U << 20;

bool is_family(StringRef name) { return name.ends_with("-generic"); }

/// The chips that run the code of a chip or a family, oldest first.
SmallVector<StringRef> members_of(StringRef name) {
  SmallVector<StringRef> members;
  for (const image::RocmChip& chip : image::rocm_chips)
    if (name == StringRef(chip.name) || name == StringRef(chip.family)) members.push_back(chip.name);
  return members;
}

unsigned oldest_version(StringRef name) { return image::rocm_version(members_of(name).front()); }

/// Parameter 0 is the argument block, and parameter 1 the `RocmContext`. Both are read in place.
Function& make_kernel(Module& module, const image::Kernel& kernel, const image::Variant& variant) {
  LLVMContext& context = module.getContext();
  Type* const parameter = PointerType::get(context, AMDGPUAS::CONSTANT_ADDRESS);
  Function& entry = wrap_entry(module, FunctionType::get(Type::getVoidTy(context), {parameter, parameter}, false),
                               [](IRBuilderBase& builder, Function& body) {
                                 Value* const block = builder.GetInsertBlock()->getParent()->getArg(0);
                                 CallInst* const call = builder.CreateCall(
                                     &body, {builder.CreateAddrSpaceCast(block, builder.getPtrTy())});
                                 builder.CreateRetVoid();
                                 return call;
                               });
  const auto pass_in_place = [&](unsigned index, std::size_t bytes, std::size_t alignment) {
    AttrBuilder attributes(context);
    entry.addParamAttrs(
        index, attributes.addByRefAttr(ArrayType::get(Type::getInt8Ty(context), bytes)).addAlignmentAttr(alignment));
  };
  pass_in_place(0, kernel.argument_bytes, kernel.argument_alignment);
  pass_in_place(1, sizeof(image::RocmContext), alignof(image::RocmContext));

  entry.setCallingConv(CallingConv::AMDGPU_KERNEL);
  entry.setVisibility(GlobalValue::ProtectedVisibility);
  entry.addFnAttr("uniform-work-group-size", "true");
  const auto& size = variant.fixed_group_size;
  const unsigned threads = size[0] * size[1] * size[2];
  entry.addFnAttr("amdgpu-flat-work-group-size", threads == 0 ? "1,1024" : formatv("{0},{0}", threads).str());
  if (threads != 0)
    entry.setMetadata("reqd_work_group_size",
                      MDNode::get(context, map_to_vector(size, [&](unsigned side) -> Metadata* {
                                    return ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), side));
                                  })));
  return entry;
}

/// One chip's code, built on a thread of its own.
struct Build {
  image::Variant variant;
  std::string problem;
  llvm::thread worker;
};

class RocmTarget final : public Target {
 public:
  RocmTarget(std::vector<std::string> chips, Library& library) : chips_(std::move(chips)), library_(library) {}

  std::vector<unsigned> versions(const std::set<unsigned>& tested) const override {
    std::vector<unsigned> used;
    unsigned end = UINT_MAX;
    for (const unsigned version : from_baseline(*min_element(map_to_vector(chips_, oldest_version)), tested))
      if (!chips_between(version, std::exchange(end, version)).empty()) used.push_back(version);
    return used;
  }

  std::string settings() const override { return join(chips_, ","); }

  Expected<Variants> compile(Module& module, const image::Kernel& kernel, image::Variant variant) override {
    return compile_below(UINT_MAX, module, kernel, std::move(variant));
  }

  Expected<Variants> compile_below(unsigned next_version, Module& module, const image::Kernel& kernel,
                                   image::Variant variant) override {
    const SetVector<StringRef> chips = chips_between(variant.min_version, next_version);
    if (chips.empty()) return Variants{};
    prepare(module, kernel, variant);

    std::list<Build> builds;
    for (const unsigned wave_size : {64, 32}) {
      const auto alike = filter_to_vector(
          chips, [&](StringRef chip) { return image::rocm_subgroup_size(oldest_version(chip)) == wave_size; });
      if (alike.empty()) continue;
      image::Variant common = variant;
      const auto bitcode = std::make_shared<const std::string>(optimise(*CloneModule(module), wave_size, common));
      for (const StringRef chip : alike) start(builds.emplace_back(common), chip, bitcode);
    }
    for (Build& build : builds) build.worker.join();

    Variants variants;
    for (Build& build : builds) {
      if (!build.problem.empty()) return createStringError("on " + build.variant.architecture + ", " + build.problem);
      variants.push_back(std::move(build.variant));
    }
    return variants;
  }

 private:
  /// Exact chips come before families. A family with one chip in the range becomes that chip, whose own
  /// instructions the kernel may then use.
  SetVector<StringRef> chips_between(unsigned first, unsigned end) const {
    SetVector<StringRef> exact, families;
    for (const StringRef name : chips_) {
      const auto members = filter_to_vector(members_of(name), [&](StringRef chip) {
        return image::rocm_version(chip) >= first && image::rocm_version(chip) < end;
      });
      if (members.size() == 1) exact.insert(members.front());
      if (members.size() > 1) families.insert(name);
    }
    exact.insert_range(families);
    return exact;
  }

  /// What is the same for every chip.
  void prepare(Module& module, const image::Kernel& kernel, const image::Variant& variant) {
    enclose_critical_sections(entry_of(module), portable_optimiser_);
    defer_failure_checks(entry_of(module), portable_optimiser_);
    // A wave runs one branch at a time, so a lane that returned might tell the others only after they end.
    leave_together(entry_of(module), portable_optimiser_);
    expand_barrier_votes(entry_of(module), portable_optimiser_);
    link_rocm_mathematics(module, library_, portable_optimiser_);
    machine_for("gfx90a").adopt(module);
    // AMDGPU aligns these to 8 bytes, which would move the fields of the host's structures.
    module.setDataLayout(module.getDataLayoutStr() + "-i128:128");
    set_code_object_version(module, 5);

    Function& entry = make_kernel(module, kernel, variant);
    expand_small_copies(entry);
    cast_to_known_spaces(entry);
    lower_rocm_atomics(entry);
    lower_rocm_matrices(entry, variant.min_version);
    place_variables(module);
  }

  /// Gives bitcode for all chips of one wave size. The IR names no chip, so only costs come from this one.
  std::string optimise(Module& module, unsigned wave_size, image::Variant& variant) {
    std::optional<Machine>& tuned = wave_size == 64 ? wave64_optimiser_ : wave32_optimiser_;
    if (!tuned) tuned.emplace(module.getTargetTriple(), wave_size == 64 ? "gfx90a" : "gfx1030", "", true);
    Function& entry = entry_of(module);
    lower_rocm_markers(entry, entry.getArg(1), wave_size);
    place_shared_memory(entry, wave_size, variant);
    optimise_for_gpu(module, tuned->optimiser());
    allow_fine_grained_memory(entry, entry.getArg(1));
    for (Function& function : module) {
      function.removeFnAttr("amdgpu-waves-per-eu");  // LLVM derived it from that one chip.
      expand_long_copies(function);
      make_reducible(function, tuned->optimiser());
    }

    std::string bitcode;
    raw_string_ostream stream(bitcode);
    WriteBitcodeToFile(module, stream);
    return bitcode;
  }

  void start(Build& build, StringRef chip, const std::shared_ptr<const std::string>& bitcode) {
    image::Variant& variant = build.variant;
    variant.architecture = chip;
    variant.min_version = std::max(variant.min_version, oldest_version(chip));
    // Only families need version 6, which older runtimes do not read.
    const unsigned format_version = is_family(chip) ? 6 : 5;
    build.worker = llvm::thread(std::optional(stack_bytes), [&, bitcode, format_version, &machine = machine_for(chip)] {
      Expected<CodeObject> built = build_code_object(*bitcode, machine, format_version);
      if (!built) {
        build.problem = toString(built.takeError());
        return;
      }
      variant.code = std::move(built->bytes);
      variant.shared_bytes = built->shared_bytes + variant.launch_shared_bytes;
      variant.private_bytes = built->private_bytes;
    });
  }

  Machine& machine_for(StringRef chip) {
    return machines_.try_emplace(chip.str(), Triple("amdgcn-amd-amdhsa"), chip, "", false).first->second;
  }

  std::vector<std::string> chips_;
  Library& library_;
  Optimiser portable_optimiser_;
  /// Apart from `machines_`, which other threads use meanwhile.
  std::optional<Machine> wave64_optimiser_, wave32_optimiser_;
  std::map<std::string, Machine> machines_;
};

std::string known_chips() {
  SetVector<StringRef> names;
  for (const image::RocmChip& chip : image::rocm_chips) names.insert(chip.name);
  for (const image::RocmChip& chip : image::rocm_chips)
    if (!chip.family.empty()) names.insert(chip.family);
  return join(names, ", ");
}

}  // namespace

Expected<std::unique_ptr<Target>> create_rocm_target(ArrayRef<StringRef> chips, const Triple& /*host*/,
                                                     Library& library) {
  SmallVector<StringRef> names(chips);
  for (const StringRef list :
       {StringRef(chips_option), StringRef(std::getenv("WEFT_ROCM_CHIPS")), StringRef(default_chips)})
    if (names.empty()) SplitString(list, names, ", ");
  for (const StringRef name : names)
    if (members_of(name).empty())
      return createStringError((chips.empty() ? "WEFT_ROCM_CHIPS: '" : "--weft-targets: '") + name +
                               "' is not one of " + known_chips());
  return std::make_unique<RocmTarget>(std::vector<std::string>(names.begin(), names.end()), library);
}

}  // namespace weft::compiler
