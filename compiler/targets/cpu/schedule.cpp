#include "compiler/targets/cpu/schedule.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/CodeGen/Passes.h>

namespace weft::compiler {
namespace {

using Instructions = SmallSetVector<Instruction*, 32>;

/// How many of the results that come next are considered for a batch.
constexpr std::size_t nearest_results = 64;
/// Results that need more than this are not worth the search.
constexpr std::size_t largest_recipe = 256;

bool is_arithmetic(const Instruction& instruction) {
  return instruction.getType()->isFPOrFPVectorTy() && isa<BinaryOperator, IntrinsicInst>(instruction);
}

/// A run of instructions without side effects.
class Stretch {
 public:
  Stretch(const Instructions& members, Instruction& end, const InstructionSet& instructions)
      : members_(members), end_(end), instructions_(instructions) {}

  bool reorder() {
    SmallVector<Instruction*> results = filter_to_vector(members_, [&](Instruction* instruction) {
      return any_of(instruction->users(), [&](User* user) { return !members_.contains(cast<Instruction>(user)); });
    });
    const auto is_vector = [](const Value* result) { return result->getType()->isVectorTy(); };
    if (count_if(results, is_vector) <= instructions_.registers) return false;
    for (const auto [rank, member] : enumerate(members_)) waiting_[member] = rank;
    for (Instruction* result : results) list_recipe(*result, recipes_[result]);
    while (!results.empty()) place_batch(take_batch(results));
    for (Instruction* unused : members_) place(*unused);
    return true;
  }

 private:
  /// The arithmetic that leads to a result, and what that takes in.
  struct Recipe {
    Instructions steps;
    SmallSetVector<Value*, 16> inputs;
  };

  void list_recipe(Value& value, Recipe& recipe) const {
    auto* const step = dyn_cast<Instruction>(&value);
    if (step == nullptr || !members_.contains(step) || !is_arithmetic(*step) || recipe.steps.size() > largest_recipe) {
      if (value.getType()->isVectorTy()) recipe.inputs.insert(&value);
    } else if (recipe.steps.insert(step)) {
      for (Value* operand : step->operand_values()) list_recipe(*operand, recipe);
    }
  }

  unsigned registers_of(const Value* value) const {
    if (getSplatValue(value) != nullptr) return 1;
    return divideCeil(end_.getDataLayout().getTypeStoreSize(value->getType()), instructions_.register_bytes);
  }

  /// The first result, and those that add the fewest inputs to it, up to half the registers.
  SmallVector<Instruction*> take_batch(SmallVector<Instruction*>& results) const {
    SmallVector<Instruction*> batch;
    SmallPtrSet<const Value*, 32> inputs;
    const auto added = [&](const Instruction* result) {
      const Recipe& recipe = recipes_.at(result);
      unsigned count = recipe.steps.empty() ? UINT16_MAX : 0;
      for (const Value* input : recipe.inputs) count += inputs.contains(input) ? 0 : registers_of(input);
      return count;
    };
    Instruction** next = results.begin();
    for (unsigned used = 0; !results.empty() && used < instructions_.registers / 2;) {
      used += registers_of(*next);
      inputs.insert_range(recipes_.at(*next).inputs);
      batch.push_back(*next);
      results.erase(next);
      if (recipes_.at(batch.back()).steps.empty()) break;
      next = std::min_element(results.begin(), results.begin() + std::min(results.size(), nearest_results),
                              [&](const Instruction* a, const Instruction* b) { return added(a) < added(b); });
    }
    return batch;
  }

  /// In the order of the source, which takes the results' steps in turn.
  void place_batch(ArrayRef<Instruction*> batch) {
    SmallVector<Instruction*> steps;
    for (const Instruction* result : batch) append_range(steps, recipes_.at(result).steps);
    llvm::sort(steps,
               [&](const Instruction* a, const Instruction* b) { return waiting_.lookup(a) < waiting_.lookup(b); });
    for (Instruction* step : steps) place(*step);
    for (Instruction* result : batch) place(*result);
  }

  /// Moves the instruction to the end, after those of its operands that have not gone there yet.
  void place(Instruction& instruction) {
    if (!waiting_.erase(&instruction)) return;
    // The last operand first, since that is where a multiply-add has its sum.
    for (Use& operand : reverse(instruction.operands()))
      if (waiting_.contains(operand)) place(*cast<Instruction>(operand));
    instruction.moveBefore(end_.getIterator());
  }

  const Instructions& members_;
  Instruction& end_;
  const InstructionSet& instructions_;
  DenseMap<const Value*, std::size_t> waiting_;  ///< each one's place at the start
  DenseMap<const Instruction*, Recipe> recipes_;
};

}  // namespace

bool batch_results(Function& function, const InstructionSet& instructions) {
  bool changed = false;
  for (BasicBlock& block : function) {
    Instructions members;
    for (Instruction* instruction : to_vector(make_pointer_range(make_range(block.getFirstNonPHIIt(), block.end())))) {
      if (!instruction->isTerminator() && !instruction->mayHaveSideEffects() && !isa<AllocaInst>(instruction)) {
        members.insert(instruction);
        continue;
      }
      changed |= Stretch(members, *instruction, instructions).reorder();
      members.clear();
    }
  }
  return changed;
}

void PassesKeepingOrder::add(Pass* pass) {
  std::unique_ptr<Pass> owned(pass);
  if (pass->getPassID() != &MachineSchedulerID) legacy::PassManager::add(owned.release());
}

}  // namespace weft::compiler
