#include "compiler/targets/cpu/chips.hpp"

#include "compiler/ir/facts.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

Expected<std::vector<std::string>> choose_instruction_sets(ArrayRef<StringRef> named, const Triple& host) {
  std::vector<std::string> known;
  for (const InstructionSet& instructions : instruction_sets)
    if (instructions.architecture == host.getArch() && !host.isX32()) known.push_back(instructions.name.str());
  if (known.empty()) return createStringError("kernels need an x86-64 or AArch64 host, and this one is " + host.str());
  for (const StringRef chip : named)
    if (!is_contained(known, chip))
      return createStringError("--weft-targets: '" + chip +
                               "' is not an instruction set of this host's architecture; choose from " +
                               join(known, ", "));
  if (!named.empty()) erase_if(known, [&](StringRef name) { return !is_contained(named, name); });
  return known;
}

std::vector<unsigned> cpu_versions(ArrayRef<std::string> chips, const std::set<unsigned>& tested) {
  const InstructionSet& oldest = *find_instruction_set(chips.front());
  // Code behind a test for a version that this family lacks may hold another family's assembly.
  unsigned newest = 0;
  for (const InstructionSet& set : instruction_sets)
    if (set.architecture == oldest.architecture) newest = set.version;
  std::set<unsigned> wanted(tested.begin(), tested.upper_bound(newest));
  for (const std::string& name : chips) wanted.insert(find_instruction_set(name)->version);
  return versions_from(oldest.version, std::move(wanted));
}

Versions select_instruction_set(std::unique_ptr<Module> module, const Devices& devices, Diagnostics& diagnostics) {
  const unsigned version = load_facts<image::Variant>(*module).min_version;
  const std::string& name =
      *find_if(reverse(devices.chips), [&](StringRef each) { return find_instruction_set(each)->version <= version; });
  // Each instruction set would make much the same remarks.
  diagnostics.wants_remarks &= name == devices.chips.back();
  const MachineSpec machine = machine_for(*find_instruction_set(name));
  store_facts(*module, machine);
  module->setTargetTriple(Triple(machine.triple));
  return one_version(with_variant(std::move(module), [&](image::Variant& variant) { variant.architecture = name; }));
}

MachineSpec machine_for(const InstructionSet& instructions) {
  // ELF on every system, since the compiler links the result itself.
  return {(Triple::getArchTypeName(instructions.architecture) + "-unknown-linux-gnu").str(), instructions.chip.str(),
          instructions.features.str()};
}

}  // namespace weft::compiler
