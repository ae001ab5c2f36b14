#include "compiler/targets/check/debugging.hpp"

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

}  // namespace weft::compiler
