#include "compiler/optimise/dispatch_chains.hpp"

#include "compiler/ir/dispatch.hpp"

namespace weft::compiler {
namespace {

constexpr std::size_t min_length = 4;
/// A kernel with more links than this mostly has them in destructors, where their size counts for more than their
/// speed.
constexpr std::size_t max_links = 64;

/// A branch that leaves a chain for a case, if the selector is a marker.
struct Link {
  BranchInst* branch;
  ICmpInst* test;
  unsigned to_case;  ///< the index of the successor
};

/// Returns the links that lead to a block whose selector has matched none of them, the last one first.
SmallVector<Link> chain_before(BasicBlock& unmatched) {
  SmallVector<Link> chain;
  for (BasicBlock* next = &unmatched; BasicBlock* block = next->getSinglePredecessor(); next = block) {
    auto* const branch = dyn_cast<BranchInst>(block->getTerminator());
    auto* const test =
        branch != nullptr && branch->isConditional() ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
    if (test == nullptr || !test->isEquality() || !marked_address(*test->getOperand(1))) break;
    const unsigned to_case = test->getPredicate() == CmpInst::ICMP_EQ ? 0 : 1;
    if (branch->getSuccessor(to_case) == next ||
        (!chain.empty() && test->getOperand(0) != chain[0].test->getOperand(0)))
      break;
    chain.push_back({branch, test, to_case});
    // A selector that fails early would skip anything else in the block.
    if (any_of(*block, [](const Instruction& each) { return each.mayHaveSideEffects(); })) break;
  }
  return chain;
}

/// Whether two addresses agree in the 32 bits from `first_bit` on.
Value* words_agree(IRBuilderBase& builder, const ICmpInst& test, unsigned first_bit) {
  const auto word = [&](unsigned operand) {
    Value* const address = builder.Insert(new PtrToIntInst(test.getOperand(operand), builder.getInt64Ty()));
    return builder.CreateTrunc(first_bit == 0 ? address : builder.CreateLShr(address, first_bit), builder.getInt32Ty());
  };
  Value* const selector = word(0);
  return builder.CreateICmpEQ(selector, word(1));
}

void split(const Link& link, BasicBlock& failure) {
  BasicBlock* const found = SplitEdge(link.branch->getParent(), link.branch->getSuccessor(link.to_case));
  IRBuilder<> builder(found->getContext());
  builder.SetCurrentDebugLocation(link.branch->getDebugLoc());
  BasicBlock* const body = found->splitBasicBlock(found->getFirstInsertionPt());
  found->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(found);
  builder.CreateCondBr(words_agree(builder, *link.test, 32), body, &failure);

  builder.SetInsertPoint(link.branch);
  link.branch->setCondition(words_agree(builder, *link.test, 0));
  if (link.to_case == 1) link.branch->swapSuccessors();
  RecursivelyDeleteTriviallyDeadInstructions(link.test);
}

}  // namespace

void compare_low_words_first(Function& entry) {
  SmallVector<std::pair<CallInst*, SmallVector<Link>>> chains;
  std::size_t links = 0;
  for (CallInst* call : all<CallInst>(entry)) {
    SmallVector<Link> chain = is_missing_callee(*call) ? chain_before(*call->getParent()) : SmallVector<Link>();
    if (chain.size() < min_length) continue;
    links += chain.size();
    chains.emplace_back(call, std::move(chain));
  }
  if (links > max_links && chains.size() > 2) return;
  for (const auto& [call, chain] : chains) {
    IRBuilder<> builder(BasicBlock::Create(entry.getContext(), "", &entry));
    builder.Insert(call->clone())->setDebugLoc(call->getDebugLoc());
    builder.CreateUnreachable();
    for (const Link& link : chain) split(link, *builder.GetInsertBlock());
  }
}

}  // namespace weft::compiler
