#include "compiler/structure/driver_faults.hpp"

#include "compiler/passes/branches.hpp"
#include "compiler/passes/importer.hpp"
#include "compiler/passes/markers.hpp"
#include "compiler/structure/objects.hpp"

namespace weft::compiler {
namespace {

using namespace PatternMatch;

/// The operand to hide, if the instruction is part of one fault's pattern; else null.
using Rule = Use* (*)(Instruction&);

/// Whether 16 bits hold the value, with or without a sign.
bool is_short(const Value* value, const DataLayout& layout) {
  return computeKnownBits(value, layout).countMaxActiveBits() <= 16 || ComputeMaxSignificantBits(value, layout) <= 16;
}

Value* without_casts(Value* value) {
  while (isa<TruncInst, ZExtInst, SExtInst>(value)) value = cast<User>(value)->getOperand(0);
  return value;
}

Value* without_masks(Value* value) {
  while (match(value, m_And(m_Value(), m_ConstantInt()))) value = cast<User>(value)->getOperand(0);
  return value;
}

/// Whether `start`, or anything that `next` leads to from it, passes the test.
bool reaches(Value* start, function_ref<SmallVector<Value*>(Value*)> next, function_ref<bool(const Value*)> test) {
  SetVector<Value*> found;
  found.insert(start);
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (test(found[i])) return true;
    found.insert_range(next(found[i]));
  }
  return false;
}

/// Negating a 16-bit -32768 gives 32768, where the result's sign is then extended.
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

/// A sum of short products becomes a dot-product instruction. That has only 32 bits, even if the sum has
/// 64, and it reads whole bytes or halves of a word for signed fields that lie anywhere in it.
Use* dot_product_term(Instruction& instruction) {
  if (instruction.getOpcode() != Instruction::Mul || match(instruction.getOperand(1), m_Power2())) return nullptr;
  const auto is_short_factor = [&](const Value* factor) { return is_short(factor, instruction.getDataLayout()); };
  // Unrolling may show the driver that the other factor is short too.
  const auto is_short_data = [&](Value* factor) {
    return !isa<Constant>(factor) && !marker_of(*without_casts(factor)) && is_short_factor(factor);
  };
  if (!all_of(instruction.operands(), is_short_factor) && none_of(instruction.operands(), is_short_data))
    return nullptr;

  const auto is_signed_field = [](Value* factor) {
    return match(without_casts(factor), m_AShr(m_Value(), m_Value())) &&
           !match(without_casts(factor), m_AShr(m_Shl(m_ZExt(m_Load(m_Value())), m_Value()), m_Value()));
  };
  const auto sums = [](Value* value) {
    SmallVector<Value*> users;
    for (User* user : value->users())
      if (isa<PHINode, SelectInst, ZExtInst, SExtInst>(user) || match(user, m_Add(m_Value(), m_Value())) ||
          match(user, m_Sub(m_Value(), m_Value())) || match(user, m_Or(m_Value(), m_Value())))
        users.push_back(user);
    return users;
  };
  const auto is_long_sum = [](const Value* value) {
    return value->getType()->isIntegerTy(64) && isa<BinaryOperator>(value);
  };
  return any_of(instruction.operands(), is_signed_field) || reaches(&instruction, sums, is_long_sum)
             ? &instruction.getOperandUse(isa<Constant>(instruction.getOperand(1)) ? 1 : 0)
             : nullptr;
}

/// The function's one marker, which is made on first use.
Value* hidden_zero(Function& function) {
  Instruction& first = *function.front().getFirstNonPHIOrDbgOrAlloca();
  if (marker_of(first) == Marker::hidden_zero) return &first;
  IRBuilder<> builder(&first);
  return emit(builder, Marker::hidden_zero);
}

void hide_patterns(Function& function, ArrayRef<Rule> rules) {
  // All are found first, since hiding one takes away what is known about others.
  SetVector<Use*> operands;
  for (Instruction& instruction : instructions(function))
    for (const Rule rule : rules)
      if (Use* operand = instruction.getType()->isIntegerTy() ? rule(instruction) : nullptr) operands.insert(operand);
  for (Use* operand : operands) {
    IRBuilder<> builder(cast<Instruction>(operand->getUser()));
    operand->set(builder.CreateXor(builder.CreateZExt(hidden_zero(function), operand->get()->getType()), *operand));
  }
}

/// A bool that both chooses a branch and is merged after it may be lost when the branch is predicated.
void hide_merged_conditions(Function& function) {
  for (Instruction* condition : all<Instruction>(function)) {
    if (none_of(condition->users(), IsaPred<BranchInst>) || none_of(condition->users(), IsaPred<PHINode>)) continue;
    Value* const zero = hidden_zero(function);
    IRBuilder<> builder(&**condition->getInsertionPointAfterDef());
    Value* const copy =
        builder.CreateICmpNE(builder.CreateSelect(condition, builder.getInt32(1), builder.getInt32(0)), zero);
    condition->replaceUsesWithIf(copy, [](const Use& use) { return isa<PHINode>(use.getUser()); });
  }
}

/// A comparison that is merged from several blocks is repeated in each, and one copy may then take the result
/// of another that was skipped.
void hide_repeated_comparisons(Function& function) {
  const auto is_merged = [](const Use& use) { return isa<PHINode>(use.getUser()); };
  for (CmpInst* comparison : all<CmpInst>(function)) {
    if (count_if(comparison->uses(), is_merged) < 2) continue;
    Value* const zero = hidden_zero(function);
    IRBuilder<> builder(comparison->getNextNode());
    comparison->replaceUsesWithIf(builder.CreateXor(comparison, builder.CreateIsNotNull(zero)), is_merged);
  }
}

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

void hide_signed_zeros(Function& function) {
  for (Instruction* user : all<Instruction>(function)) {
    SmallVector<Use*> zeros;
    for (Use& operand : user->operands())
      if (isa<ConstantFP>(operand) && (is_chosen_minus_zero(operand) || is_added_zero(operand)))
        zeros.push_back(&operand);
    if (zeros.empty()) continue;
    auto* const zero = cast<Instruction>(hidden_zero(function));
    IRBuilder<> builder(zero->getNextNode());
    Value* hidden = builder.CreateUIToFP(zero, user->getType());
    if (is_chosen_minus_zero(*zeros.front())) hidden = builder.CreateFNeg(hidden);
    for (Use* operand : zeros) operand->set(hidden);
  }
}

/// rusticl takes an integer's conversion to a real and back for nothing, though the first one rounds.
void hide_round_trips(Function& function) {
  for (CastInst* back : all<CastInst>(function)) {
    if (!isa<FPToUIInst, FPToSIInst>(back) || !isa<UIToFPInst, SIToFPInst>(back->getOperand(0))) continue;
    Value* const zero = hidden_zero(function);
    IRBuilder<> builder(back);
    back->setOperand(0, builder.CreateFAdd(back->getOperand(0), builder.CreateUIToFP(zero, back->getSrcTy())));
  }
}

/// Whether it is computed from the sizes that a pipeline is specialised for, and from nothing else.
bool is_specialised(const Value* value, unsigned depth = 12) {
  if (isa<Constant>(value) || marker_of(*value) == Marker::group_size || marker_of(*value) == Marker::subgroup_size)
    return true;
  return depth != 0 && isa<BinaryOperator, CastInst, FreezeInst, SelectInst, CmpInst, IntrinsicInst>(value) &&
         all_of(cast<User>(value)->operand_values(),
                [&](const Value* operand) { return is_specialised(operand, depth - 1); });
}

/// Asahi's compiler peels a loop's turns until its test is true from then on, even where the loop is never entered. A
/// test of `i + step == end` never is. An order says the same, unless `i` wraps round, which in LLVM's unrolled loops
/// it does not.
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
    const auto* const turns = dyn_cast<PHINode>(counter);
    const bool counts_from_zero =
        turns != nullptr && turns->getParent() == loop->getHeader() && all_of(turns->blocks(), [&](BasicBlock* from) {
          Value* const incoming = turns->getIncomingValueForBlock(from);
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

}  // namespace

void avoid_vulkan_faults(Function& function) {
  order_specialised_exits(function);
  hide_patterns(function, {short_negation, short_byte_swap, short_bit_count, widening_shift, lowest_bit_of_long,
                           saturating_long_sum});
  hide_merged_conditions(function);
  hide_signed_zeros(function);
}

void avoid_opencl_faults(Function& function) {
  hide_patterns(function, {short_negation, dot_product_term});
  hide_repeated_comparisons(function);
  hide_round_trips(function);
  hide_signed_zeros(function);
  vary_skipped_exits(function, [&](IRBuilderBase& builder) {
    Value* const zero = hidden_zero(function);
    Value* place = emit(builder, Marker::local_id, {builder.getInt32(0)});
    for (const unsigned axis : {1, 2})
      place = builder.CreateOr(place, emit(builder, Marker::local_id, {builder.getInt32(axis)}));
    return builder.CreateAnd(place, zero);
  });
}

bool loads_changing_buffer(Module& module) {
  SmallPtrSet<const Value*, 8> loaded, changing;
  for (Instruction& access : instructions(entry_of(module))) {
    if (address_of(access) == nullptr) continue;
    const Value* const object = location_of(access).object;
    if (kind_of(*object) != ObjectKind::binding) continue;
    if (const auto* load = dyn_cast<LoadInst>(&access); load != nullptr && load->isSimple()) loaded.insert(object);
    if (!access.hasMetadata(LLVMContext::MD_invariant_load)) changing.insert(object);
  }
  return any_of(loaded, [&](const Value* object) { return changing.contains(object); });
}

}  // namespace weft::compiler
