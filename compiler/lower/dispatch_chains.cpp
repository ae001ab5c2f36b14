#include "compiler/lower/dispatch_chains.hpp"

#include "compiler/ir/dispatch.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/NoFolder.h>

namespace weft::compiler {
namespace {

/// A shorter chain saves less than the test of the upper half costs. A longer one needs too many registers for keys.
constexpr std::size_t shortest_chain = 5, longest_chain = 16;

using Chain = SmallVector<ICmpInst*>;

/// Returns the comparison with a marker that ends the block, or null.
ICmpInst* marker_test_of(BasicBlock& block) {
  auto* const branch = dyn_cast<BranchInst>(block.getTerminator());
  auto* const test =
      branch != nullptr && branch->isConditional() ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
  return test != nullptr && test->getParent() == &block && test->getPredicate() == CmpInst::ICMP_EQ &&
                 test->hasOneUse() && marked_address(*test->getOperand(1))
             ? test
             : nullptr;
}

/// Each test of a chain runs only after those before it have failed.
Chain chain_from(ICmpInst& first) {
  Chain chain{&first};
  for (;;) {
    BasicBlock* const block = chain.back()->getParent()->getTerminator()->getSuccessor(1);
    ICmpInst* const next = block->getSinglePredecessor() != nullptr ? marker_test_of(*block) : nullptr;
    if (next == nullptr || next->getOperand(0) != first.getOperand(0)) return chain;
    chain.push_back(next);
  }
}

SmallVector<Chain> chains_worth_narrowing(Function& entry) {
  const LoopInfo loops{DominatorTree(entry)};
  SmallVector<Chain> chains;
  SmallPtrSet<ICmpInst*, 16> seen;
  for (BasicBlock* block : ReversePostOrderTraversal(&entry)) {
    ICmpInst* const test = marker_test_of(*block);
    const Loop* const loop = loops.getLoopFor(block);
    if (test == nullptr || seen.contains(test) || loop == nullptr || loop->isLoopInvariant(test->getOperand(0)))
      continue;
    const Chain chain = chain_from(*test);
    seen.insert_range(chain);
    if (chain.size() >= shortest_chain && chain.size() <= longest_chain) chains.push_back(chain);
  }
  return chains;
}

struct Halves {
  Value *lower, *upper;
};

Halves halves_of(IRBuilderBase& builder, Value* pointer) {
  Value* const address = builder.CreatePtrToInt(pointer, builder.getInt64Ty());
  return {builder.CreateTrunc(address, builder.getInt32Ty()),
          builder.CreateTrunc(builder.CreateLShr(address, 32), builder.getInt32Ty())};
}

void narrow(const Chain& chain) {
  ICmpInst& first = *chain.front();
  Value* const selector = first.getOperand(0);
  IRBuilder<NoFolder> builder(first.getContext());
  Constant* const no_key = builder.getInt32(~0U);

  builder.SetInsertPoint(first.getFunction()->front().getFirstNonPHIOrDbgOrAlloca());
  const auto markers = map_to_vector(chain, [&](ICmpInst* test) { return halves_of(builder, test->getOperand(1)); });
  Value* are_near = builder.getTrue();
  for (const Halves& marker : markers)
    are_near = builder.CreateAnd({are_near, builder.CreateICmpEQ(marker.upper, markers.front().upper),
                                  builder.CreateICmpNE(marker.lower, no_key)});
  const auto keys = map_to_vector(seq<unsigned>(chain.size()), [&](unsigned position) {
    return builder.CreateSelect(are_near, markers[position].lower, builder.getInt32(position));
  });

  builder.SetInsertPoint(&first);
  BasicBlock* const head = first.getParent();
  const Halves given = halves_of(builder, selector);
  Value* const near_key =
      builder.CreateSelect(builder.CreateICmpEQ(given.upper, markers.front().upper), given.lower, no_key);
  // All threads take the same side of this branch, which makes it cheap.
  Instruction* const search = SplitBlockAndInsertIfThen(builder.CreateNot(are_near), &first, false,
                                                        MDBuilder(first.getContext()).createUnlikelyBranchWeights());
  builder.SetInsertPoint(search);
  Value* found = no_key;
  for (const auto [test, key] : zip(reverse(chain), reverse(keys)))
    found = builder.CreateSelect(builder.CreateICmpEQ(selector, test->getOperand(1)), key, found);

  builder.SetInsertPoint(&first);
  PHINode* const selector_key = builder.CreatePHI(builder.getInt32Ty(), 2);
  selector_key->addIncoming(near_key, head);
  selector_key->addIncoming(found, search->getParent());
  for (const auto [test, key] : zip(chain, keys))
    ReplaceInstWithInst(test, new ICmpInst(CmpInst::ICMP_EQ, selector_key, key));
}

}  // namespace

void narrow_dispatch_chains(Function& entry, const KernelInfo& info) {
  const auto is_marker = [](const GlobalVariable& each) { return marked_address(each).has_value(); };
  // An exported kernel's addresses are hashes, which never share a half.
  if (info.is_exported || none_of(entry.getParent()->globals(), is_marker)) return;
  for (const Chain& chain : chains_worth_narrowing(entry)) narrow(chain);
}

}  // namespace weft::compiler
