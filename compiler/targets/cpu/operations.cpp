#include "compiler/targets/cpu/operations.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/targets/cpu/lane_pattern.hpp"

#include <weft/contract/operands.hpp>

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsX86.h>

namespace weft::compiler {
namespace {

/// The longest chain of instructions that a use of a guarded value may recompute. A deeper value keeps its vector.
constexpr unsigned max_rebuild_depth = 5;

bool is_signed_division(const Instruction& division) {
  return division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem;
}

bool is_remainder(const Instruction& division) {
  return division.getOpcode() == Instruction::URem || division.getOpcode() == Instruction::SRem;
}

/// Copies the instruction without its poison-generating flags, since these operands may belong to no active lane.
Value* without_poison_flags(Lanes& lanes, Instruction& instruction, ArrayRef<Value*> operands) {
  if (auto* either = dyn_cast<PossiblyDisjointInst>(&instruction); either != nullptr && either->isDisjoint())
    return lanes.CreateAdd(operands[0], operands[1]);
  if (instruction.isIntDivRem())
    return lanes.CreateBinOp(is_remainder(instruction) ? Instruction::URem : Instruction::UDiv, operands[0],
                             operands[1]);
  Instruction* const copy = copy_with(lanes, instruction, operands);
  copy->dropPoisonGeneratingAnnotations();
  return copy;
}

/// Emits the guard: whether the results at the minimum and maximum offsets are as far apart as the pattern says.
Value* test_offsets(Lanes& lanes, Instruction& instruction, SmallVector<Value*> bases) {
  const LanePattern &from = lanes.pattern_of(instruction.getOperand(0)), &to = lanes.pattern_of(&instruction);
  Value* const first = bases[0];
  const auto number = [](Value* like, std::int64_t value) { return ConstantInt::getSigned(like->getType(), value); };
  if (instruction.isIntDivRem()) {
    Value *const divisor = bases[1], *const reach = number(first, from.max_offset());
    const unsigned bits = first->getType()->getIntegerBitWidth();
    const APInt last = is_signed_division(instruction) ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits);
    Value* fits = lanes.CreateICmpULE(first, lanes.getInt(last - from.max_offset()));
    if (is_signed_division(instruction)) fits = lanes.both(fits, lanes.CreateIsNotNeg(divisor));
    return lanes.both(fits, lanes.CreateICmpUGT(lanes.CreateSub(divisor, lanes.CreateURem(first, divisor)), reach));
  }
  if (isa<ZExtInst, SExtInst>(instruction)) {
    const unsigned bits = first->getType()->getIntegerBitWidth();
    const APInt min = isa<SExtInst>(instruction) ? APInt::getSignedMinValue(bits) : APInt::getZero(bits);
    return lanes.CreateICmpULE(
        lanes.CreateAdd(first, lanes.CreateSub(number(first, from.min_offset()), lanes.getInt(min))),
        number(first, ~(from.max_offset() - from.min_offset())));
  }
  const auto at = [&](std::int64_t offset) {
    bases[0] = lanes.CreateAdd(first, number(first, offset));
    return without_poison_flags(lanes, instruction, bases);
  };
  Value* const lowest = at(from.min_offset());
  return lanes.CreateICmpEQ(lanes.CreateSub(at(from.max_offset()), lowest),
                            number(lowest, to.max_offset() - to.min_offset()));
}

Value* divide(Lanes& lanes, BinaryOperator& division) {
  Value *const dividend = lanes.vector(division.getOperand(0)), *const divisor = lanes.vector(division.getOperand(1));
  if (isa<Constant>(division.getOperand(1))) return lanes.CreateBinOp(division.getOpcode(), dividend, divisor);
  if (division.getType()->getIntegerBitWidth() > 32) {
    if (lanes.pattern_of(&division).varying) lanes.remark(division, "a 64-bit division runs for one thread at a time");
    return serialise(lanes, division);
  }
  // Division in `double` is exact enough: a quotient of 32-bit integers never rounds up to the next whole number.
  const bool is_signed = is_signed_division(division);
  const auto real = [&](Value* value) {
    return lanes.CreateCast(is_signed ? Instruction::SIToFP : Instruction::UIToFP, value,
                            lanes.widened(lanes.getDoubleTy()));
  };
  Value* const top = real(dividend);
  Value* const quotient = lanes.CreateCast(is_signed ? Instruction::FPToSI : Instruction::FPToUI,
                                           lanes.CreateFDiv(top, real(divisor)), dividend->getType());
  return is_remainder(division) ? lanes.CreateSub(dividend, lanes.CreateMul(quotient, divisor)) : quotient;
}

/// Vectorises `first + lane < count` without a vector of 64-bit integers. Returns null for any other comparison.
Value* compare_with_bound(Lanes& lanes, const ICmpInst& test) {
  const auto [index, bound, predicate] = as_bound_test(lanes, test);
  const LanePattern& pattern = lanes.pattern_of(index);
  if (!index->getType()->isIntegerTy(64) || !pattern.is_exact() || !pattern.ordered ||
      !isInt<31>(pattern.max_offset()) || !lanes.is_uniform(bound) ||
      (predicate != CmpInst::ICMP_ULT && predicate != CmpInst::ICMP_UGE))
    return nullptr;
  Value* const room = lanes.CreateBinaryIntrinsic(
      Intrinsic::umin, lanes.CreateBinaryIntrinsic(Intrinsic::usub_sat, lanes.base(bound), lanes.base(index)),
      lanes.getInt64(pattern.max_offset() + 1));
  return lanes.CreateICmp(ICmpInst::getSignedPredicate(predicate),
                          lanes.per_lane(lanes.getInt32Ty(), [&](unsigned lane) { return pattern.offset(lane); }),
                          lanes.splat(lanes.CreateTrunc(room, lanes.getInt32Ty())));
}

Value* shuffle(Lanes& lanes, CallInst& call) {
  using enum weft::detail::shuffle_mode;
  Value* sources = lanes.vector(call.getArgOperand(1));
  if (const auto mode = static_cast<weft::detail::shuffle_mode>(constant_argument(call, 2)); mode != index) {
    const auto operation = mode == up ? Instruction::Sub : mode == down ? Instruction::Add : Instruction::Xor;
    sources = lanes.CreateBinOp(operation, lanes.per_lane(lanes.getInt32Ty(), std::identity()), sources);
  }
  sources = lanes.CreateAnd(sources, lanes.width - 1);
  // The halves of a 64-bit value are shuffled as one value, so that LLVM need not split it.
  using namespace PatternMatch;
  Value* whole = nullptr;
  const bool is_high = match(call.getArgOperand(0), m_Trunc(m_LShr(m_Value(whole), m_SpecificInt(32))));
  if (isa<Constant>(sources) && (is_high || match(call.getArgOperand(0), m_Trunc(m_Value(whole)))) &&
      whole->getType()->isIntegerTy(64)) {
    Value* const values = lanes.vector(whole);
    Value* const moved = lanes.CreateFreeze(lanes.CreateShuffleVector(values, values, sources));
    return lanes.CreateTrunc(is_high ? lanes.CreateLShr(moved, 32) : moved, lanes.widened(call.getType()));
  }
  Value* const words = lanes.CreateFreeze(lanes.vector(call.getArgOperand(0)));
  if (lanes.instructions.is_avx512 && lanes.width == 16)
    return lanes.CreateIntrinsic(Intrinsic::x86_avx512_permvar_si_512, {}, {words, lanes.CreateFreeze(sources)});
  // LLVM makes one permutation of this where it can.
  Value* result = words;
  for (const unsigned lane : seq(lanes.width))
    result = lanes.CreateInsertElement(
        result, lanes.CreateExtractElement(words, lanes.CreateExtractElement(sources, lane)), lane);
  return result;
}

/// Returns the scalar base of a builtin whose result is not varying.
Value* builtin_base(Lanes& lanes, CallInst& call, Builtin builtin) {
  Value* const first = call.arg_empty() ? nullptr : call.getArgOperand(0);
  switch (builtin) {
    case Builtin::subgroup_lane: return lanes.getInt32(0);
    case Builtin::ballot: return lanes.bits(lanes.CreateAnd(lanes.CreateFreeze(lanes.vector(first)), lanes.mask));
    case Builtin::shuffle: {
      if (lanes.is_uniform(first)) return lanes.base(first);
      Value* const source = lanes.CreateAnd(lanes.base(call.getArgOperand(1)), lanes.width - 1);
      return lanes.CreateFreeze(lanes.CreateExtractElement(lanes.vector(first), source));
    }
    default: return lanes.Insert(call.clone());
  }
}

Value* widen_call(Lanes& lanes, CallInst& call) {
  if (builtin_of(call) == Builtin::shuffle) return shuffle(lanes, call);
  const Intrinsic::ID id = call.getIntrinsicID();
  const auto is_scalar = [&](const Use& argument) {
    return isVectorIntrinsicWithScalarOpAtArg(id, argument.getOperandNo(), nullptr);
  };
  if (!isTriviallyVectorizable(id) ||
      any_of(call.args(), [&](const Use& argument) { return is_scalar(argument) && !lanes.is_uniform(argument); })) {
    lanes.remark(call, (call.isInlineAsm() ? "assembly" : "the call of " + demangle(callee_name(call))) +
                           " runs for one thread at a time");
    return serialise(lanes, call);
  }
  const auto arguments = map_to_vector(call.args(), [&](const Use& argument) {
    return is_scalar(argument) ? lanes.base(argument) : lanes.vector(argument);
  });
  return lanes.CreateIntrinsic(lanes.widened(call.getType()), id, arguments,
                               isa<FPMathOperator>(call) ? &call : nullptr);
}

}  // namespace

BoundTest as_bound_test(const Lanes& lanes, const ICmpInst& test) {
  Value *const left = test.getOperand(0), *const right = test.getOperand(1);
  if (lanes.is_uniform(left)) return {right, left, test.getSwappedPredicate()};
  return {left, right, test.getPredicate()};
}

Instruction* copy_with(IRBuilderBase& builder, const Instruction& instruction, ArrayRef<Value*> operands) {
  Instruction* const copy = instruction.clone();
  for (const auto [index, operand] : enumerate(operands)) copy->setOperand(index, operand);
  // Alias metadata describes one thread's accesses, and does not hold between threads.
  copy->dropUnknownNonDebugMetadata({LLVMContext::MD_invariant_load});
  return builder.Insert(copy);
}

Value* serialise(Lanes& lanes, Instruction& instruction) {
  const bool exchanges = isa<AtomicCmpXchgInst>(instruction);
  const auto operands = map_to_vector(drop_end(instruction.operand_values(), isa<CallInst>(instruction) ? 1 : 0),
                                      [&](Value* operand) { return lanes.compact(operand); });
  return lanes.for_each_active_lane((exchanges ? instruction.getOperand(1) : &instruction)->getType(), operands,
                                    [&](ArrayRef<Value*> elements) -> Value* {
                                      Value* const copy = copy_with(lanes, instruction, elements);
                                      return exchanges ? lanes.CreateExtractValue(copy, 0) : copy;
                                    });
}

Value* widen(Lanes& lanes, Instruction& instruction) {
  if (auto* call = dyn_cast<CallInst>(&instruction)) return widen_call(lanes, *call);
  if (instruction.isIntDivRem()) return divide(lanes, cast<BinaryOperator>(instruction));
  if (isa<ExtractValueInst>(instruction)) return lanes.vector(instruction.getOperand(0));  // of a cmpxchg
  if (const auto* test = dyn_cast<ICmpInst>(&instruction))
    if (Value* bounded = compare_with_bound(lanes, *test)) return bounded;

  const auto operands = map_to_vector(instruction.operands(), [&](const Use& operand) {
    const bool may_be_scalar =
        isa<GetElementPtrInst>(instruction) || (isa<SelectInst>(instruction) && operand.getOperandNo() == 0);
    return may_be_scalar ? lanes.compact(operand) : lanes.vector(operand);
  });
  if (auto* gep = dyn_cast<GetElementPtrInst>(&instruction))
    return lanes.splat(lanes.CreateGEP(gep->getSourceElementType(), operands[0], ArrayRef(operands).drop_front()));
  // An inactive lane may violate a flag such as `nsw`, but then only its own element is poison.
  Instruction* const copy = copy_with(lanes, instruction, operands);
  copy->mutateType(lanes.widened(instruction.getType()));
  return copy;
}

Lanes::Forms translate(Lanes& lanes, Instruction& instruction) {
  const LanePattern& pattern = lanes.pattern_of(&instruction);
  if (pattern.varying || (instruction.getType()->isVoidTy() && !builtin_of(instruction)))
    return {.vector = widen(lanes, instruction)};
  if (const std::optional<Builtin> builtin = builtin_of(instruction))
    return {builtin_base(lanes, cast<CallInst>(instruction), *builtin)};

  const auto operands = to_vector(drop_end(instruction.operand_values(), isa<CallInst>(instruction) ? 1 : 0));
  const auto bases = map_to_vector(operands, [&](Value* operand) { return lanes.base(operand); });
  if (all_of(operands, [&](const Value* operand) { return lanes.is_uniform(operand); }))
    return {copy_with(lanes, instruction, bases), lanes.getTrue()};
  Lanes::Forms forms{without_poison_flags(lanes, instruction, bases), lanes.getTrue()};
  if (!pattern.guarded) return forms;

  for (Value* operand : operands) {
    forms.guard = lanes.both(forms.guard, lanes.guard(operand));
    forms.depth = std::max(forms.depth, lanes.forms.lookup(operand).depth + 1);
  }
  if (adds_guard(instruction, lanes.width,
                 [&](const Value* value) -> const LanePattern& { return lanes.pattern_of(value); }))
    forms.guard = lanes.both(forms.guard, test_offsets(lanes, instruction, bases));
  if (instruction.isIntDivRem() && !isSafeToSpeculativelyExecute(&instruction)) {
    forms.vector = lanes.choose(
        forms.guard, [&] { return lanes.spread(forms.base, pattern); }, [&] { return widen(lanes, instruction); });
  } else if (forms.depth > max_rebuild_depth) {
    forms.vector = widen(lanes, instruction);
  }
  if (forms.vector != nullptr) forms.depth = 0;
  return forms;
}

}  // namespace weft::compiler
