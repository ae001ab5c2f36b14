#include "compiler/targets/cuda/chips.hpp"

#include "compiler/analysis/polling.hpp"
#include "compiler/emit/machine.hpp"
#include "compiler/ir/facts.hpp"
#include "contract/kernel.hpp"
#include "contract/report.hpp"

namespace weft::compiler {
namespace {

struct Chip {
  unsigned version;
  unsigned ptx;           ///< the PTX version to emit: 7.8 (driver 520), unless the chip came later
  bool is_exact = false;  ///< an "a" target such as sm_90a, with instructions that later chips lack

  std::string name() const { return "sm_" + utostr(version / 10) + (is_exact ? "a" : ""); }
};

constexpr Chip known_chips[] = {{600, 78}, {610, 78},  {620, 78},  {700, 78},  {720, 78},
                                {750, 78}, {800, 78},  {860, 78},  {870, 78},  {890, 78},
                                {900, 80}, {1000, 86}, {1030, 88}, {1200, 87}, {1210, 88}};
constexpr unsigned default_baseline = 600;
constexpr std::uint32_t small_parameter_bytes = 4096;
constexpr std::uint32_t large_parameter_bytes = 32764;  // From sm_70 and PTX 8.1.

bool has_large_parameters(const KernelInfo& kernel) {
  return kernel.argument_bytes > small_parameter_bytes - sizeof(image::LaunchContext);
}

/// The newest chip that is no newer than `version`.
Chip chip_for(unsigned version, const Module& module) {
  Chip chip = *find_if(reverse(known_chips), [&](const Chip& each) { return each.version <= version; });
  chip.is_exact = chip.version == 900 && load_facts<InlinePtx>(module).needs_exact_chip;
  if (has_large_parameters(load_facts<KernelInfo>(module))) chip.ptx = std::max(chip.ptx, 81U);
  return chip;
}

const Chip* chip_named(StringRef name) {
  return find_if(known_chips, [&](const Chip& known) { return known.name() == name; });
}

/// Returns why the chip cannot take the kernel, or an empty string if it can.
std::string refusal(const Chip& chip, const KernelInfo& kernel) {
  const std::uint32_t limit =
      (chip.version >= volta ? large_parameter_bytes : small_parameter_bytes) / 8 * 8 - sizeof(image::LaunchContext);
  if (kernel.argument_bytes <= limit) return "";
  return formatv("its arguments take {0} bytes, and the limit on {1} is {2}; put them in a buffer",
                 kernel.argument_bytes, chip.name(), limit);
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

std::unique_ptr<Module> for_chip(std::unique_ptr<Module> module, const Chip& chip, bool also_serves_pascal = false) {
  store_facts(*module, CudaChip{chip.version, also_serves_pascal});
  store_facts(*module, MachineSpec{"nvptx64-nvidia-cuda", chip.name(), "+ptx" + utostr(chip.ptx)});
  return with_variant(std::move(module), [&](image::Variant& variant) {
    variant.architecture = chip.name();
    if (!also_serves_pascal) variant.min_version = std::max(variant.min_version, chip.version);
  });
}

}  // namespace

Expected<std::vector<std::string>> choose_cuda_chips(ArrayRef<StringRef> named, const Triple& /*host*/) {
  for (const StringRef name : named)
    if (chip_named(name) == std::end(known_chips))
      return createStringError("--weft-targets: '" + name + "' is not one of " +
                               join(map_to_vector(known_chips, [](const Chip& known) { return known.name(); }), ", "));
  return std::vector<std::string>(named.begin(), named.end());
}

std::vector<unsigned> cuda_versions(ArrayRef<std::string> chips, const std::set<unsigned>& tested) {
  std::set<unsigned> wanted;
  for (const std::string& name : chips) wanted.insert(chip_named(name)->version);
  const unsigned oldest = wanted.empty() ? default_baseline : *wanted.begin();
  wanted.insert(tested.begin(), tested.end());
  return versions_from(oldest, std::move(wanted));
}

Versions version_by_cuda_chip(std::unique_ptr<Module> module, const KernelInfo& info, const Devices& devices,
                              Diagnostics& diagnostics) {
  const auto variant = load_facts<image::Variant>(*module);
  if (variant.loops_over_groups && (variant.cluster_size[0] != 0 || load_facts<InlinePtx>(*module).reads_grid_position))
    return one_version(
        refused_version(module->getContext(), variant,
                        "an indirect launch cannot have clusters, or assembly that reads %ctaid or %nctaid"));
  const Chip oldest = chip_for(variant.min_version, *module), newer = chip_for(volta, *module);
  const bool spans_volta = oldest.version < volta && devices.next_version > volta;
  const std::string too_large = refusal(oldest, info);
  // A user who names chips wants an error for any that cannot take the kernel.
  if (!too_large.empty() && !devices.chips.empty()) diagnostics.error(too_large);

  std::unique_ptr<Module> for_oldest;
  if (!too_large.empty()) {
    for_oldest = refused_version(module->getContext(), variant, too_large);
  } else if (!spans_volta) {
    return one_version(for_chip(std::move(module), oldest));
  } else if (any_of(polls_of(entry_of(*module)), may_wait)) {
    for_oldest = for_chip(clone_kernel(*module), oldest);
  }
  Versions versions;
  if (spans_volta) versions.push_back(for_chip(std::move(module), newer, for_oldest == nullptr));
  if (for_oldest != nullptr) versions.push_back(std::move(for_oldest));
  return versions;
}

Versions version_for_pascal(std::unique_ptr<Module> module, const CudaChip& chip, const InlinePtx& ptx) {
  if (!chip.also_serves_pascal) return one_version(std::move(module));
  const Chip pascal = chip_for(load_facts<image::Variant>(*module).min_version, *module);
  Versions versions;
  // The kernel's own assembly may have instructions that Pascal lacks.
  if (ptx.is_present || gains_from_volta(entry_of(*module)))
    versions.push_back(for_chip(CloneModule(*module), chip_for(chip.version, *module)));
  versions.push_back(for_chip(std::move(module), pascal));
  return versions;
}

}  // namespace weft::compiler
