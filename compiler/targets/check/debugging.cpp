#include "compiler/targets/check/debugging.hpp"

#include <llvm/Object/ELF.h>

namespace weft::compiler {
void declare_variables_plainly(Function& function) {
  DenseSet<std::pair<Value*, DILocalVariable*>> declared;
  for (Instruction& instruction : instructions(function)) {
    for (DbgVariableRecord& record : make_early_inc_range(filterDbgVars(instruction.getDbgRecordRange()))) {
      if (!record.isDbgAssign()) continue;
      if (isa<AllocaInst>(record.getAddress()) && declared.insert({record.getAddress(), record.getVariable()}).second)
        DbgVariableRecord::createDVRDeclare(record.getAddress(), record.getVariable(),
                                            DIExpression::get(function.getContext(), {}), record.getDebugLoc(), record);
      record.eraseFromParent();
    }
  }
}

void forget_variables(Function& function) {
  for (Instruction& instruction : instructions(function)) instruction.dropDbgRecords();
}

void attribute_to_own_lines(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    const DILocation* place = instruction.getDebugLoc();
    if (place == nullptr || place->getInlinedAt() == nullptr) continue;
    while (place->getInlinedAt() != nullptr) place = place->getInlinedAt();
    instruction.setDebugLoc(place);
  }
}

std::string emit_with_debug_information(Module& module, Machine& machine) {
  const auto described = find_if(module, [](const Function& function) { return function.getSubprogram() != nullptr; });
  if (described == module.end()) return machine.emit(module, CodeGenFileType::ObjectFile);
  DICompileUnit& unit = *described->getSubprogram()->getUnit();
  module.getOrInsertNamedMetadata("llvm.dbg.cu")->addOperand(&unit);
  module.addModuleFlag(Module::Max, "Dwarf Version", 4);
  module.addModuleFlag(Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
  return machine.emit(module, CodeGenFileType::ObjectFile);
}

void attach_debug_file(std::string object, const FlatLayout& layout, image::CheckProgram& program) {
  const auto file = cantFail(llvm::object::ELF64LEFile::create(object));
  for (const auto& section : cantFail(file.sections())) {
    const auto placed = layout.sections.find(cantFail(file.getSectionName(section)));
    if (placed == layout.sections.end()) continue;
    const std::ptrdiff_t field = reinterpret_cast<const char*>(&section.sh_addr) - object.data();
    support::endian::write64le(&object[field], placed->second);
    program.debug_fixups.push_back(field);
  }
  program.debug_file = std::move(object);
}

}  // namespace weft::compiler
