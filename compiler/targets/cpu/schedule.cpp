#include "compiler/targets/cpu/schedule.hpp"

namespace weft::compiler {
namespace {

using Stretch = SmallSetVector<Instruction*, 32>;

/// Moves the instruction to the stretch's end, after those of its operands that have not gone there yet.
void place(Instruction& instruction, SmallPtrSetImpl<Value*>& waiting, Instruction& end) {
  if (!waiting.erase(&instruction)) return;
  // The last operand first, since that is where a multiply-add has its sum.
  for (Use& operand : reverse(instruction.operands()))
    if (waiting.contains(operand)) place(*cast<Instruction>(operand), waiting, end);
  instruction.moveBefore(end.getIterator());
}

void reorder(const Stretch& stretch, Instruction& end, unsigned registers) {
  const auto results = filter_to_vector(stretch, [&](Instruction* instruction) {
    return any_of(instruction->users(), [&](User* user) { return !stretch.contains(cast<Instruction>(user)); });
  });
  if (count_if(results, [](const Value* result) { return result->getType()->isVectorTy(); }) <= registers) return;
  SmallPtrSet<Value*, 32> waiting(stretch.begin(), stretch.end());
  for (Instruction* result : results) place(*result, waiting, end);
  for (Instruction* unused : stretch) place(*unused, waiting, end);
}

}  // namespace

void finish_results_in_turn(Function& function, unsigned registers) {
  for (BasicBlock& block : function) {
    Stretch stretch;
    for (Instruction* instruction : to_vector(make_pointer_range(make_range(block.getFirstNonPHIIt(), block.end())))) {
      if (!instruction->isTerminator() && !instruction->mayHaveSideEffects() && !isa<AllocaInst>(instruction)) {
        stretch.insert(instruction);
        continue;
      }
      reorder(stretch, *instruction, registers);
      stretch.clear();
    }
  }
}

}  // namespace weft::compiler
