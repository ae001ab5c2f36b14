#include "compiler/targets/cpu/schedule.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/CodeGen/Passes.h>

namespace weft::compiler {
namespace {

using Instructions = SmallSetVector<Instruction*, 32>;

/// How many of the results that come next are considered for a batch.
constexpr std::size_t max_candidates = 64;
/// The most instructions that are traced back from one result.
constexpr std::size_t max_slice_size = 256;

bool is_arithmetic(const Instruction& instruction) {
  return instruction.getType()->isFPOrFPVectorTy() && isa<BinaryOperator, IntrinsicInst>(instruction);
}

/// A run of instructions without side effects.
class SchedulingRegion {
 public:
  SchedulingRegion(const Instructions& members, Instruction& end, const InstructionSet& instructions)
      : members_(members), end_(end), instructions_(instructions) {}

  bool reorder() {
    SmallVector<Instruction*> results = filter_to_vector(members_, [&](Instruction* instruction) {
      return any_of(instruction->users(), [&](User* user) { return !members_.contains(cast<Instruction>(user)); });
    });
    const auto is_vector = [](const Value* result) { return result->getType()->isVectorTy(); };
    if (count_if(results, is_vector) <= instructions_.registers) return false;
    for (const auto [rank, member] : enumerate(members_)) unplaced_[member] = rank;
    for (Instruction* result : results) collect_slice(*result, slices_[result]);
    while (!results.empty()) place_batch(take_batch(results));
    for (Instruction* unused : members_) place(*unused);
    return true;
  }

 private:
  /// The arithmetic that computes a result, and its vector inputs.
  struct Slice {
    Instructions operations;
    SmallSetVector<Value*, 16> inputs;
  };

  void collect_slice(Value& value, Slice& slice) const {
    auto* const operation = dyn_cast<Instruction>(&value);
    if (operation == nullptr || !members_.contains(operation) || !is_arithmetic(*operation) ||
        slice.operations.size() > max_slice_size) {
      if (value.getType()->isVectorTy()) slice.inputs.insert(&value);
    } else if (slice.operations.insert(operation)) {
      for (Value* operand : operation->operand_values()) collect_slice(*operand, slice);
    }
  }

  unsigned registers_of(const Value* value) const {
    if (getSplatValue(value) != nullptr) return 1;
    return divideCeil(end_.getDataLayout().getTypeStoreSize(value->getType()), instructions_.register_bytes);
  }

  /// Removes and returns the first result and those that add the fewest inputs to it, up to half the registers.
  SmallVector<Instruction*> take_batch(SmallVector<Instruction*>& results) const {
    SmallVector<Instruction*> batch;
    SmallPtrSet<const Value*, 32> inputs;
    const auto added = [&](const Instruction* result) {
      const Slice& slice = slices_.at(result);
      unsigned count = slice.operations.empty() ? UINT16_MAX : 0;
      for (const Value* input : slice.inputs) count += inputs.contains(input) ? 0 : registers_of(input);
      return count;
    };
    Instruction** next = results.begin();
    for (unsigned used = 0; !results.empty() && used < instructions_.registers / 2;) {
      used += registers_of(*next);
      inputs.insert_range(slices_.at(*next).inputs);
      batch.push_back(*next);
      results.erase(next);
      if (slices_.at(batch.back()).operations.empty()) break;
      next = std::min_element(results.begin(), results.begin() + std::min(results.size(), max_candidates),
                              [&](const Instruction* a, const Instruction* b) { return added(a) < added(b); });
    }
    return batch;
  }

  /// Places the batch's instructions in source order, which interleaves the results' dependency chains.
  void place_batch(ArrayRef<Instruction*> batch) {
    SmallVector<Instruction*> operations;
    for (const Instruction* result : batch) append_range(operations, slices_.at(result).operations);
    llvm::sort(operations,
               [&](const Instruction* a, const Instruction* b) { return unplaced_.lookup(a) < unplaced_.lookup(b); });
    for (Instruction* operation : operations) place(*operation);
    for (Instruction* result : batch) place(*result);
  }

  /// Moves the instruction to the end, after those of its operands that have not gone there yet.
  void place(Instruction& instruction) {
    if (!unplaced_.erase(&instruction)) return;
    // The last operand goes first, since it is the accumulator of a multiply-add.
    for (Use& operand : reverse(instruction.operands()))
      if (unplaced_.contains(operand)) place(*cast<Instruction>(operand));
    instruction.moveBefore(end_.getIterator());
  }

  const Instructions& members_;
  Instruction& end_;
  const InstructionSet& instructions_;
  DenseMap<const Value*, std::size_t> unplaced_;  ///< the original position of each instruction not yet placed
  DenseMap<const Instruction*, Slice> slices_;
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
      changed |= SchedulingRegion(members, *instruction, instructions).reorder();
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
