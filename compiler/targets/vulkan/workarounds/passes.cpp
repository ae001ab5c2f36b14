#include "compiler/targets/vulkan/workarounds/passes.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/implicit_arguments.hpp"
#include "compiler/ir/objects.hpp"
#include "compiler/legalise/long_operations.hpp"
#include "compiler/legalise/rounding.hpp"
#include "compiler/targets/common/workarounds.hpp"
#include "compiler/targets/vulkan/specialised_values.hpp"
#include "contract/dispatch.hpp"

namespace weft::compiler {
namespace {

using namespace PatternMatch;

Value* without_masks(Value* value) {
  while (match(value, m_And(m_Value(), m_ConstantInt()))) value = cast<User>(value)->getOperand(0);
  return value;
}

/// Swapping the bytes of 16 bits compiles to nothing at all.
Use* short_byte_swap(Instruction& instruction) {
  if (instruction.getOpcode() != Instruction::Or || !is_short(&instruction, instruction.getDataLayout()))
    return nullptr;
  for (const unsigned side : {0, 1})
    if (match(without_masks(instruction.getOperand(side)), m_Shl(m_Value(), m_SpecificInt(8))) &&
        match(without_masks(instruction.getOperand(1 - side)), m_LShr(m_Value(), m_SpecificInt(8))))
      return &instruction.getOperandUse(side);
  return nullptr;
}

/// Counting the bits of a byte counts those of its extended sign too.
Use* short_bit_count(Instruction& instruction) {
  Value* x = nullptr;
  const bool counts = match(
      &instruction, m_CombineOr(m_Intrinsic<Intrinsic::ctpop>(m_Value(x)), m_Intrinsic<Intrinsic::ctlz>(m_Value(x))));
  return counts && is_short(x, instruction.getDataLayout()) ? &instruction.getOperandUse(0) : nullptr;
}

/// `long(an_int) << 31` becomes a widening multiplication by the int 2^31, which is negative.
Use* widening_shift(Instruction& instruction) {
  if (instruction.getOpcode() != Instruction::Shl) return nullptr;
  const unsigned half = instruction.getType()->getIntegerBitWidth() / 2;
  const bool widens = match(instruction.getOperand(1), m_SpecificInt(half - 1)) &&
                      ComputeMaxSignificantBits(instruction.getOperand(0), instruction.getDataLayout()) <= half;
  return widens ? &instruction.getOperandUse(1) : nullptr;
}

/// A test of the lowest bit of 64 may also compare the high word with whatever constant lies nearby.
Use* lowest_bit_of_long(Instruction& instruction) {
  Value* x = nullptr;
  const APInt* constant = nullptr;
  const bool isolates_bit =
      (match(&instruction, m_And(m_Value(x), m_Power2(constant))) &&
       computeKnownBits(x, instruction.getDataLayout()).countMinTrailingZeros() == constant->logBase2()) ||
      (match(&instruction, m_Shl(m_Value(x), m_APInt(constant))) && *constant == constant->getBitWidth() - 1);
  if (!isolates_bit || instruction.getType()->isIntegerTy(1)) return nullptr;
  const auto sources = [](Value* value) {
    if (!isa<BinaryOperator, PHINode, SelectInst, FreezeInst, TruncInst>(value)) return SmallVector<Value*>();
    return SmallVector<Value*>(drop_begin(cast<User>(value)->operands(), isa<SelectInst>(value) ? 1 : 0));
  };
  const auto is_long = [](const Value* value) { return value->getType()->isIntegerTy(64); };
  return reaches(x, sources, is_long) ? &instruction.getOperandUse(1) : nullptr;
}

/// A 64-bit sum or difference that saturates is computed from the low words alone.
Use* saturating_long_sum(Instruction& instruction) {
  if (!instruction.getType()->isIntegerTy(64)) return nullptr;
  const auto is_sum = [](Value* value) {
    return match(value, m_CombineOr(m_Add(m_Value(), m_Value()), m_Sub(m_Value(), m_Value())));
  };
  if (isa<SelectInst>(instruction)) {
    for (const unsigned arm : {1, 2})
      if (match(instruction.getOperand(arm), m_CombineOr(m_AllOnes(), m_Zero())) &&
          is_sum(instruction.getOperand(3 - arm)))
        return &instruction.getOperandUse(arm);
    return nullptr;
  }
  // As in `a - min(a, b)` and `max(a, 5) - 5`.
  const auto bounds = [](Value* bound, Value* other) {
    const auto* extreme = dyn_cast<MinMaxIntrinsic>(bound);
    return extreme != nullptr && !extreme->isSigned() && any_of(extreme->args(), [&](Value* x) {
             return x == other || match(x, m_Not(m_Specific(other))) || (isa<Constant>(x) && isa<Constant>(other));
           });
  };
  for (const unsigned side : {0, 1})
    if (is_sum(&instruction) && bounds(instruction.getOperand(side), instruction.getOperand(1 - side)))
      return &instruction.getOperandUse(side);
  return nullptr;
}

void hide_vulkan_patterns(Function& function) {
  hide_patterns(function, {short_negation, short_byte_swap, short_bit_count, widening_shift, lowest_bit_of_long,
                           saturating_long_sum});
}

/// A bool that both chooses a branch and is merged after it may be lost when the branch is predicated.
void hide_merged_conditions(Function& function) {
  for (Instruction* condition : all<Instruction>(function)) {
    if (none_of(condition->users(), IsaPred<BranchInst>) || none_of(condition->users(), IsaPred<PHINode>)) continue;
    Value* const zero = opaque_zero(function);
    IRBuilder<> builder(&**condition->getInsertionPointAfterDef());
    Value* const copy =
        builder.CreateICmpNE(builder.CreateSelect(condition, builder.getInt32(1), builder.getInt32(0)), zero);
    condition->replaceUsesWithIf(copy, [](const Use& use) { return isa<PHINode>(use.getUser()); });
  }
}

/// Turns a loop's exit test `i + step == end` into `i + step >= end`. Asahi's compiler peels iterations until the test
/// stays true, which an equality never does, even if the loop is never entered. The two tests agree unless `i` wraps,
/// which it does not in LLVM's unrolled loops.
void order_specialised_exits(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    ICmpInst* const test = loop->getLatchCmpInst();
    Instruction* counter = nullptr;
    const APInt* step = nullptr;
    if (test == nullptr || !test->isEquality() || !test->hasOneUse() ||
        !match(test->getOperand(0), m_Add(m_Instruction(counter), m_Power2(step))))
      continue;
    Value* const end = test->getOperand(1);
    const auto* const induction = dyn_cast<PHINode>(counter);
    const bool counts_from_zero =
        induction != nullptr && induction->getParent() == loop->getHeader() &&
        all_of(induction->blocks(), [&](BasicBlock* from) {
          Value* const incoming = induction->getIncomingValueForBlock(from);
          return loop->contains(from) ? incoming == test->getOperand(0) : match(incoming, m_ZeroInt());
        });
    const bool is_equal = test->getPredicate() == CmpInst::ICMP_EQ;
    const bool may_wrap = !cast<Instruction>(test->getOperand(0))->hasNoUnsignedWrap() &&
                          !getBooleanLoopAttribute(loop, "llvm.loop.unroll.disable");
    if (!counts_from_zero || may_wrap || isa<Constant>(end) || !is_specialised(end) ||
        loop->contains(loop->getLoopLatch()->getTerminator()->getSuccessor(is_equal ? 0 : 1)) ||
        computeKnownBits(end, function.getDataLayout()).countMinTrailingZeros() < step->logBase2())
      continue;
    IRBuilder<> builder(test);
    replace(*test, builder.CreateICmp(is_equal ? CmpInst::ICMP_UGE : CmpInst::ICMP_ULT, test->getOperand(0), end));
  }
}

/// NVIDIA's driver drops a conversion to `half` if it finds one back to a wider type. A product with a one that it
/// cannot see keeps the rounding, and `half` arithmetic needs none.
void keep_conversions_to_half(Function& function) {
  const auto computes = [](const User* user) {
    return isa<BinaryOperator>(user) || match(user, m_Intrinsic<Intrinsic::fma>());
  };
  for (FPTruncInst* conversion : all<FPTruncInst>(function)) {
    if (!conversion->getType()->isHalfTy() || all_of(conversion->users(), computes)) continue;
    auto* const zero = cast<Instruction>(opaque_zero(function));
    IRBuilder<> builder(zero->getNextNode());
    Value* const one = builder.CreateUIToFP(builder.CreateAdd(zero, builder.getInt32(1)), conversion->getType());
    builder.SetInsertPoint(conversion->getNextNode());
    Value* const kept = builder.CreateFMul(conversion, one);
    conversion->replaceUsesWithIf(kept, [&](const Use& use) { return use.getUser() != kept; });
  }
}

/// Expands the rounding of doubles. Without AVX-512, lavapipe's rounding functions leave any double above 2^24
/// unchanged.
void expand_double_rounding(Function& function) { expand_rounding(function, Type::DoubleTyID); }

/// A loop that follows one of the allocator's or of a recursion may never end once threads have diverged, as in
/// `std::nth_element` after `std::stable_sort`. It does end if the driver can take no branch to be uniform.
void vary_branches_beside_heap(Function& entry, const KernelInfo& info) {
  if (find_implicit_argument(info, ImplicitKind::heap) == nullptr) return;
  auto* const zero = cast<Instruction>(opaque_zero(entry));
  IRBuilder<> builder(zero->getNextNode());
  Value* place = builder.getInt32(0);
  for (const unsigned axis : {0, 1, 2})
    place = builder.CreateOr(emit(builder, Builtin::local_id, {builder.getInt32(axis)}), place);
  Value* const never = builder.CreateIsNotNull(builder.CreateAnd(zero, place));
  for (BranchInst* branch : all<BranchInst>(entry))
    if (branch->isConditional()) branch->setCondition(IRBuilder<>(branch).CreateXor(branch->getCondition(), never));
}

/// `min(group_count, 0)` is always 0, but a driver cannot fold it.
void lower_opaque_zeros(Function& function) {
  for (CallInst* call : calls_of(function, Builtin::opaque_zero)) {
    IRBuilder<> builder(call);
    const Location place{&object_of(*function.getParent(), ObjectKind::context),
                         builder.getInt32(offsetof(image::DispatchContext, group_count))};
    Value* const count = builder.CreateLoad(builder.getInt32Ty(), create_address(builder, place));
    replace(*call, builder.CreateBinaryIntrinsic(Intrinsic::smin, count, builder.getInt32(0)));
  }
}

}  // namespace

Pipeline vulkan_workarounds() {
  return {
      // Where NVIDIA's driver sees that only the low half of a conversion is used, it converts to 32 bits, which
      // saturates.
      function_pass<split_long_conversions>,   function_pass<expand_double_rounding>,
      function_pass<order_specialised_exits>,  function_pass<hide_vulkan_patterns>,
      function_pass<hide_merged_conditions>,   function_pass<hide_signed_zeros>,
      function_pass<keep_conversions_to_half>, kernel_pass<vary_branches_beside_heap>,
      function_pass<lower_opaque_zeros>,
  };
}

}  // namespace weft::compiler
