#include "compiler/targets/common/workarounds.hpp"

#include "compiler/ir/builtins.hpp"

namespace weft::compiler {
namespace {

using namespace PatternMatch;

/// Lavapipe and PoCL take a constant -0 for +0 where they form a minimum or a maximum.
bool is_chosen_minus_zero(const Use& operand) {
  const auto* const call = dyn_cast<IntrinsicInst>(operand.getUser());
  return match(operand.get(), m_NegZeroFP()) &&
         (isa<SelectInst, PHINode>(operand.getUser()) ||
          (call != nullptr && is_contained({Intrinsic::minnum, Intrinsic::maxnum}, call->getIntrinsicID())));
}

/// Mesa 25.0 drops the addition of a constant +0, though that turns -0 into +0.
bool is_added_zero(const Use& operand) {
  const auto* const sum = dyn_cast<FPMathOperator>(operand.getUser());
  if (!match(operand.get(), m_PosZeroFP()) || sum == nullptr || sum->hasNoSignedZeros()) return false;
  const auto* const call = dyn_cast<IntrinsicInst>(sum);
  if (call == nullptr) return is_contained({Instruction::FAdd, Instruction::FSub}, sum->getOpcode());
  return operand.getOperandNo() == 2 && is_contained({Intrinsic::fma, Intrinsic::fmuladd}, call->getIntrinsicID());
}

}  // namespace

bool is_short(const Value* value, const DataLayout& layout) {
  return computeKnownBits(value, layout).countMaxActiveBits() <= 16 || ComputeMaxSignificantBits(value, layout) <= 16;
}

bool reaches(Value* start, function_ref<SmallVector<Value*>(Value*)> next, function_ref<bool(const Value*)> test) {
  SetVector<Value*> found;
  found.insert(start);
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (test(found[i])) return true;
    found.insert_range(next(found[i]));
  }
  return false;
}

Use* short_negation(Instruction& instruction) {
  const DataLayout& layout = instruction.getDataLayout();
  Value* x = nullptr;
  if (match(&instruction, m_Intrinsic<Intrinsic::abs>(m_Value(x))))
    return is_short(x, layout) ? &instruction.getOperandUse(0) : nullptr;
  if (!match(&instruction, m_Neg(m_Value(x)))) return nullptr;
  const auto keeps_16_bits = [](const User* user) { return match(user, m_And(m_Value(), m_SpecificInt(0xffff))); };
  const bool is_16_bits =
      any_of(instruction.users(), keeps_16_bits) || (is_short(x, layout) && ComputeMaxSignificantBits(x, layout) >= 16);
  return is_16_bits ? &instruction.getOperandUse(0) : nullptr;
}

Value* opaque_zero(Function& function) {
  Instruction& first = *function.front().getFirstNonPHIOrDbgOrAlloca();
  if (builtin_of(first) == Builtin::opaque_zero) return &first;
  IRBuilder<> builder(&first);
  return emit(builder, Builtin::opaque_zero);
}

void hide_patterns(Function& function, ArrayRef<PatternRule> rules) {
  // All operands are found first, since hiding one loses the known bits of others.
  SetVector<Use*> operands;
  for (Instruction& instruction : instructions(function))
    for (const PatternRule rule : rules)
      if (Use* operand = instruction.getType()->isIntegerTy() ? rule(instruction) : nullptr) operands.insert(operand);
  for (Use* operand : operands) {
    IRBuilder<> builder(cast<Instruction>(operand->getUser()));
    operand->set(builder.CreateXor(builder.CreateZExt(opaque_zero(function), operand->get()->getType()), *operand));
  }
}

void hide_signed_zeros(Function& function) {
  for (Instruction* user : all<Instruction>(function)) {
    SmallVector<Use*> zeros;
    for (Use& operand : user->operands())
      if (isa<ConstantFP>(operand) && (is_chosen_minus_zero(operand) || is_added_zero(operand)))
        zeros.push_back(&operand);
    if (zeros.empty()) continue;
    auto* const zero = cast<Instruction>(opaque_zero(function));
    IRBuilder<> builder(zero->getNextNode());
    Value* hidden = builder.CreateUIToFP(zero, user->getType());
    if (is_chosen_minus_zero(*zeros.front())) hidden = builder.CreateFNeg(hidden);
    for (Use* operand : zeros) operand->set(hidden);
  }
}

void vary_skipped_exits(Function& function, function_ref<Value*(IRBuilderBase&)> varying_zero) {
  if (function.isDeclaration()) return;
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  SetVector<Instruction*> branches;
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    SmallVector<BasicBlock*> exits, latches;
    loop->getExitingBlocks(exits);
    loop->getLoopLatches(latches);
    const auto is_in_every_iteration = [&](const BasicBlock* exit) {
      return all_of(latches, [&](const BasicBlock* latch) { return dominators.dominates(exit, latch); });
    };
    if (any_of(exits, is_in_every_iteration)) continue;
    for (BasicBlock* exit : exits) branches.insert(exit->getTerminator());
  }
  for (Instruction* branch : branches) {
    IRBuilder<> builder(branch);
    Use& condition = branch->getOperandUse(0);
    Value* const zero = builder.CreateIsNotNull(varying_zero(builder));
    condition = builder.CreateXor(condition, builder.CreateZExt(zero, condition->getType()));
  }
}

}  // namespace weft::compiler
