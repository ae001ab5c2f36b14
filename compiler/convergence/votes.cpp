#include "compiler/convergence/votes.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/shared_memory.hpp"

namespace weft::compiler {

void expand_barrier_votes(Function& entry, Optimiser& optimiser) {
  const SmallVector<CallInst*> votes = calls_of(entry, Builtin::barrier_any),
                               barriers = calls_of(entry, Builtin::barrier);
  if (votes.empty()) return;
  const DominatorTree dominators(entry);
  const bool follows_barrier = all_of(votes, [&](const CallInst* vote) {
    return any_of(barriers, [&](const CallInst* barrier) { return dominators.dominates(barrier, vote); });
  });

  IRBuilder<> builder(&entry.front(), entry.front().getFirstNonPHIOrDbgOrAlloca());
  Type* const word = builder.getInt32Ty();
  Value* const words = create_shared(*entry.getParent(), 8, Align(4), false);
  // The numbers are odd, and so differ from the words' first value even when they wrap.
  Value* const number = builder.CreateAlloca(word);
  builder.CreateStore(builder.getInt32(1), number);
  for (const unsigned index : {0, 1})
    builder.CreateStore(builder.getInt32(0), builder.CreateConstGEP1_32(word, words, index));
  if (!follows_barrier) emit(builder, Builtin::barrier);

  for (CallInst* vote : votes) {
    builder.SetInsertPoint(vote);
    Value* const own = builder.CreateAdd(builder.CreateLoad(word, number), builder.getInt32(2));
    builder.CreateStore(own, number);
    Value* const slot = builder.CreateGEP(word, words, builder.CreateAnd(builder.CreateLShr(own, 1), 1));
    IRBuilder<>(SplitBlockAndInsertIfThen(vote->getArgOperand(0), vote->getIterator(), false)).CreateStore(own, slot);
    builder.SetInsertPoint(vote);
    emit(builder, Builtin::barrier);
    replace(*vote, builder.CreateICmpEQ(builder.CreateLoad(word, slot), own));
  }
  gather_allocas(entry);
  optimiser.run(entry, "mem2reg,sccp");
}

}  // namespace weft::compiler
