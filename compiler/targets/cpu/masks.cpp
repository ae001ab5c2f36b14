#include "compiler/targets/cpu/masks.hpp"

#include <llvm/ADT/PostOrderIterator.h>

namespace weft::compiler {
namespace {

bool is_mask(const Value& value) { return value.getType()->isVectorTy() && value.getType()->isIntOrIntVectorTy(1); }

bool is_logic(const Instruction& instruction) {
  return is_mask(instruction) && (instruction.isBitwiseLogicOp() || isa<PHINode, FreezeInst, SelectInst>(instruction));
}

}  // namespace

void widen_masks(Function& function) {
  removeUnreachableBlocks(function);
  SmallVector<Instruction*> masks;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function))
    for (Instruction& instruction : *block)
      if (is_mask(instruction)) masks.push_back(&instruction);

  IRBuilder<> builder(function.getContext());
  DenseMap<Value*, Value*> widened;
  const auto wide_type = [](const Value* mask) { return mask->getType()->getWithNewBitWidth(32); };
  const auto wide = [&](Value* mask) {
    if (Value* known = widened.lookup(mask)) return known;
    return builder.CreateSExt(mask, wide_type(mask));
  };
  const auto narrow = [&](Value* mask) { return builder.CreateIsNeg(wide(mask)); };

  for (Instruction* mask : masks) {
    builder.SetInsertPoint(isa<PHINode>(mask) ? mask : mask->getNextNode());
    const auto operand = [&](unsigned index) { return wide(mask->getOperand(index)); };
    Value* result = nullptr;
    if (!is_logic(*mask)) {
      result = wide(mask);
    } else if (isa<PHINode>(mask)) {
      result = builder.CreatePHI(wide_type(mask), mask->getNumOperands());
    } else if (isa<FreezeInst>(mask)) {
      // Not a freeze of the wide lanes, which could then be neither 0 nor -1.
      result = builder.CreateAShr(builder.CreateFreeze(operand(0)), 31);
    } else if (isa<SelectInst>(mask)) {
      Value *const condition = mask->getOperand(0), *const yes = operand(1), *const no = operand(2);
      result = builder.CreateSelect(is_mask(*condition) ? narrow(condition) : condition, yes, no);
    } else {
      Value* const first = operand(0);
      result = builder.CreateBinOp(cast<BinaryOperator>(mask)->getOpcode(), first, operand(1));
    }
    widened[mask] = result;
  }

  for (Instruction* mask : masks) {
    if (auto* merge = dyn_cast<PHINode>(mask)) {
      for (BasicBlock* from : merge->blocks()) {
        builder.SetInsertPoint(from->getTerminator());
        auto* const copy = cast<PHINode>(widened[mask]);
        const int earlier = copy->getBasicBlockIndex(from);
        copy->addIncoming(earlier >= 0 ? copy->getIncomingValue(earlier) : wide(merge->getIncomingValueForBlock(from)),
                          from);
      }
    }
    for (Use& use : make_early_inc_range(mask->uses())) {
      auto* const user = cast<Instruction>(use.getUser());
      if (is_logic(*user) || (!is_logic(*mask) && user->getParent() == mask->getParent())) continue;
      builder.SetInsertPoint(user);
      use = narrow(mask);
    }
  }
  for (Instruction* mask : masks)
    if (is_logic(*mask)) replace(*mask, PoisonValue::get(mask->getType()));
}

}  // namespace weft::compiler
