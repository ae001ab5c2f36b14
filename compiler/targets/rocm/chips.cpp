#include "compiler/targets/rocm/chips.hpp"

#include "compiler/emit/machine.hpp"
#include "compiler/ir/facts.hpp"
#include "compiler/ir/profile.hpp"
#include "contract/programs/rocm.hpp"

#include <llvm/Support/CommandLine.h>

namespace weft::compiler {
namespace {

cl::opt<std::string> chips_option("weft-rocm-chips", cl::desc("Stands in for WEFT_ROCM_CHIPS"));

constexpr StringLiteral default_chips = "gfx90a,gfx9-4-generic,gfx10-3-generic,gfx11-generic,gfx12-generic";

bool is_family(StringRef name) { return name.ends_with("-generic"); }

/// The chips that run the code of a chip or a family, oldest first.
SmallVector<StringRef> members_of(StringRef name) {
  SmallVector<StringRef> members;
  for (const image::RocmChip& chip : image::rocm_chips)
    if (name == StringRef(chip.name) || name == StringRef(chip.family)) members.push_back(chip.name);
  return members;
}

unsigned oldest_version(StringRef name) { return image::rocm_version(members_of(name).front()); }

/// Returns the chips and families with versions from `first` up to `end`, exact chips first. A family with one chip in
/// the range becomes that chip, whose own instructions the kernel may then use.
SetVector<StringRef> chips_between(ArrayRef<std::string> chips, unsigned first, unsigned end) {
  SetVector<StringRef> exact, families;
  for (const StringRef name : chips) {
    const auto members = filter_to_vector(members_of(name), [&](StringRef chip) {
      return image::rocm_version(chip) >= first && image::rocm_version(chip) < end;
    });
    if (members.size() == 1) exact.insert(members.front());
    if (members.size() > 1) families.insert(name);
  }
  exact.insert_range(families);
  return exact;
}

std::string known_chips() {
  SetVector<StringRef> names;
  for (const image::RocmChip& chip : image::rocm_chips) names.insert(chip.name);
  for (const image::RocmChip& chip : image::rocm_chips)
    if (!chip.family.empty()) names.insert(chip.family);
  return join(names, ", ");
}

}  // namespace

Expected<std::vector<std::string>> choose_rocm_chips(ArrayRef<StringRef> named, const Triple& /*host*/) {
  SmallVector<StringRef> names(named);
  for (const StringRef list :
       {StringRef(chips_option), StringRef(std::getenv("WEFT_ROCM_CHIPS")), StringRef(default_chips)})
    if (names.empty()) SplitString(list, names, ", ");
  for (const StringRef name : names)
    if (members_of(name).empty())
      return createStringError((named.empty() ? "WEFT_ROCM_CHIPS: '" : "--weft-targets: '") + name +
                               "' is not one of " + known_chips());
  return std::vector<std::string>(names.begin(), names.end());
}

std::vector<unsigned> rocm_versions(ArrayRef<std::string> chips, const std::set<unsigned>& tested) {
  std::vector<unsigned> used;
  unsigned end = UINT_MAX;
  for (const unsigned version : versions_from(*min_element(map_to_vector(chips, oldest_version)), tested))
    if (!chips_between(chips, version, std::exchange(end, version)).empty()) used.push_back(version);
  return used;
}

Versions version_by_wave_size(std::unique_ptr<Module> module, const Devices& devices, const image::Variant& variant) {
  Versions versions;
  for (const unsigned wave_size : {64, 32}) {
    Devices alike;
    for (const StringRef chip : chips_between(devices.chips, variant.min_version, devices.next_version))
      if (image::rocm_subgroup_size(oldest_version(chip)) == wave_size) alike.chips.push_back(chip.str());
    if (alike.chips.empty() || (variant.subgroup_size != 0 && variant.subgroup_size != wave_size)) continue;
    Module& version = *versions.emplace_back(CloneModule(*module));
    store_facts(version, alike);
    // The IR names no chip, so only costs come from this one.
    store_facts(version, MachineSpec{amdgpu_triple, wave_size == 64 ? "gfx90a" : "gfx1030", "", true});
    update_facts<Profile>(version, [&](Profile& profile) { profile.subgroup_size = wave_size; });
  }
  return versions;
}

Versions version_by_rocm_chip(std::unique_ptr<Module> module, const Devices& devices) {
  // LLVM derived this attribute from the one chip whose costs it used.
  for (Function& function : *module) function.removeFnAttr("amdgpu-waves-per-eu");
  Versions versions;
  for (const std::string& chip : devices.chips) {
    Module& version = *versions.emplace_back(with_variant(CloneModule(*module), [&](image::Variant& variant) {
      variant.architecture = chip;
      variant.min_version = std::max(variant.min_version, oldest_version(chip));
    }));
    store_facts(version, MachineSpec{amdgpu_triple, chip});
    // Only families need version 6, which older runtimes do not read.
    set_code_object_version(version, is_family(chip) ? 6 : 5);
  }
  return versions;
}

void set_code_object_version(Module& module, unsigned version) {
  module.setModuleFlag(Module::Error, "amdhsa_code_object_version", version * 100);
}

}  // namespace weft::compiler
