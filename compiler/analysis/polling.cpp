#include "compiler/analysis/polling.hpp"

#include "compiler/ir/heap_functions.hpp"

#include <llvm/Analysis/CFG.h>

namespace weft::compiler {
namespace {

bool reads_shared_state(const Instruction& instruction) {
  return (instruction.isAtomic() || instruction.isVolatile()) && !instruction.use_empty() &&
         !instruction.hasMetadata(lock_free_metadata) &&
         !isa<AllocaInst>(getUnderlyingObject(instruction.getOperand(0)));
}

/// Whether a branch may depend on `read`. A store to a global counts, since shared memory may broadcast the value to
/// the whole group.
bool reaches_branch(Instruction& read) {
  SetVector<User*> affected;
  affected.insert(&read);
  for (std::size_t i = 0; i < affected.size(); ++i) {
    if (isa<BranchInst, SwitchInst>(affected[i])) return true;
    for (Use& use : affected[i]->uses()) {
      if (isa<StoreInst>(use.getUser()) && use.getOperandNo() == 0 &&
          isa<GlobalVariable>(getUnderlyingObject(use.getUser()->getOperand(1))))
        return true;
      affected.insert(use.getUser());
    }
  }
  return false;
}

}  // namespace

SmallVector<Instruction*> polls_of(Function& function) {
  SmallVector<Instruction*> polls;
  for (Instruction& instruction : instructions(function)) {
    if (!reads_shared_state(instruction) || !reaches_branch(instruction)) continue;
    SmallVector<BasicBlock*> next(successors(instruction.getParent()));
    if (!next.empty() && isPotentiallyReachableFromMany(next, instruction.getParent(), nullptr))
      polls.push_back(&instruction);
  }
  return polls;
}

bool may_wait(const Instruction* poll) {
  if (const auto* update = dyn_cast<AtomicRMWInst>(poll))
    return update->getOperation() != AtomicRMWInst::Add || match(update->getValOperand(), PatternMatch::m_Zero());
  const auto* const exchange = dyn_cast<AtomicCmpXchgInst>(poll);
  if (exchange == nullptr) return true;
  const Value* expected = exchange->getCompareOperand();
  if (isa<CastInst>(expected)) expected = cast<CastInst>(expected)->getOperand(0);
  return !isa<PHINode>(expected);
}

void add_to_polling_loops(Function& function, unsigned period, function_ref<void(IRBuilderBase&)> build) {
  const SmallVector<Instruction*> polls = polls_of(function);
  if (polls.empty()) return;

  IRBuilder<> builder(&function.front().front());
  Value* const counter = builder.CreateAlloca(builder.getInt32Ty());
  builder.CreateStore(builder.getInt32(0), counter);
  for (Instruction* poll : polls) {
    builder.SetInsertPoint(poll);
    Value* const iteration = builder.CreateAdd(builder.CreateLoad(builder.getInt32Ty(), counter), builder.getInt32(1));
    builder.CreateStore(iteration, counter);
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(builder.CreateIsNull(builder.CreateAnd(iteration, period - 1)),
                                                     poll->getIterator(), false));
    build(builder);
  }
}

}  // namespace weft::compiler
