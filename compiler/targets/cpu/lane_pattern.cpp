#include "compiler/targets/cpu/lane_pattern.hpp"

#include "compiler/ir/builtins.hpp"

#include <weft/contract/operands.hpp>

namespace weft::compiler {
namespace {

using namespace PatternMatch;

LanePattern varying() { return {.varying = true}; }

/// Keeps sums and products of offsets far from overflow.
constexpr unsigned max_offset_bits = 40;
/// A guard is worth having if it fails in at most one vector of this many.
constexpr std::uint64_t min_vectors_per_period = 8;

unsigned offset_bits(const LanePattern& pattern) { return bit_width(static_cast<std::uint64_t>(pattern.max_offset())); }

/// Whether the offsets lie wholly in low bits that the base leaves clear.
bool is_compact(const LanePattern& pattern) {
  return pattern.min_offset() == 0 && offset_bits(pattern) <= pattern.zeros;
}

bool offsets_are_multiples(const LanePattern& pattern, unsigned shift) {
  return all_of(pattern.offsets, [&](std::int64_t offset) { return countr_zero<std::uint64_t>(offset) >= int(shift); });
}

bool is_small_relative_to(const LanePattern& pattern, const APInt& period) {
  return period.ugt((pattern.max_offset() - pattern.min_offset()) * min_vectors_per_period);
}

/// The transfer function for one instruction. Its result is guarded only if the instruction itself needs a test.
class TransferFunction {
 public:
  TransferFunction(Instruction& instruction, unsigned width, function_ref<const LanePattern&(const Value*)> pattern_of)
      : instruction_(instruction), width_(width), pattern_of_(pattern_of) {}

  LanePattern apply() const {
    LanePattern pattern = by_opcode();
    if (pattern.varying) return pattern;
    if (all_of(pattern.offsets, [](std::int64_t offset) { return offset == 0; })) pattern.offsets.clear();
    const unsigned bits = instruction_.getDataLayout().getTypeSizeInBits(instruction_.getType());
    if (bit_width<std::uint64_t>(pattern.max_offset() - pattern.min_offset()) >= int(std::min(bits, max_offset_bits)))
      return varying();
    pattern.zeros = std::min(pattern.zeros, bits);
    pattern.ordered = pattern.min_offset() == 0 && (pattern.ordered || is_compact(pattern));
    return pattern;
  }

 private:
  LanePattern operand(unsigned index) const {
    const Value* const value = instruction_.getOperand(index);
    LanePattern pattern = pattern_of_(value);
    if (pattern.is_uniform() && value->getType()->isIntegerTy())
      pattern.zeros = computeKnownBits(value, instruction_.getDataLayout()).countMinTrailingZeros();
    return pattern;
  }

  LanePattern with_offsets(function_ref<std::int64_t(unsigned)> offset, unsigned zeros, bool ordered) const {
    return {.offsets = map_to_vector<0>(seq(width_), offset), .ordered = ordered, .zeros = zeros};
  }

  static LanePattern kept(LanePattern pattern, bool guarded) {
    pattern.guarded = guarded;
    return pattern;
  }

  LanePattern by_opcode() const {
    const APInt* constant = nullptr;
    if (instruction_.isBinaryOp()) match(instruction_.getOperand(1), m_APInt(constant));
    switch (instruction_.getOpcode()) {
      case Instruction::Add: return sum(1, instruction_.hasNoUnsignedWrap());
      case Instruction::Sub: return sum(-1, false);
      case Instruction::Mul: return constant != nullptr ? product(*constant) : uniform_if_operands_are();
      case Instruction::Shl:
        return constant != nullptr ? product(APInt(constant->getBitWidth(), 1) << *constant)
                                   : uniform_if_operands_are();
      case Instruction::Or:
        if (cast<PossiblyDisjointInst>(instruction_).isDisjoint()) return sum(1, true);
        [[fallthrough]];
      case Instruction::And:
      case Instruction::Xor: return bitwise(constant);
      case Instruction::LShr:
      case Instruction::AShr:
        return constant != nullptr ? shifted(constant->getLimitedValue(63)) : uniform_if_operands_are();
      case Instruction::UDiv:
      case Instruction::SDiv:
      case Instruction::URem:
      case Instruction::SRem: return divided(constant);
      case Instruction::ZExt:
      case Instruction::SExt: return extended();
      case Instruction::Trunc: {
        LanePattern pattern = kept(operand(0), false);
        pattern.ordered = false;
        return pattern;
      }
      case Instruction::PtrToInt:
      case Instruction::IntToPtr:
        if (cast<CastInst>(instruction_).isNoopCast(instruction_.getDataLayout())) return kept(operand(0), false);
        return varying();
      case Instruction::AddrSpaceCast:
      case Instruction::Freeze: return kept(operand(0), false);
      case Instruction::GetElementPtr: return element();
      case Instruction::ICmp: return compared();
      case Instruction::Select: return operand(0).is_uniform() ? kept(operand(1).meet(operand(2)), false) : varying();
      default: return varying();
    }
  }

  /// Returns a uniform pattern if neither operand has lane offsets, and otherwise a varying one. The caller adds the
  /// operands' guards.
  LanePattern uniform_if_operands_are() const {
    return operand(0).offsets.empty() && operand(1).offsets.empty() ? LanePattern() : varying();
  }

  LanePattern sum(int sign, bool never_wraps) const {
    const LanePattern a = operand(0), b = operand(1);
    return with_offsets([&](unsigned lane) { return a.offset(lane) + sign * b.offset(lane); },
                        std::min(a.zeros, b.zeros), never_wraps && a.ordered && b.ordered);
  }

  LanePattern product(const APInt& factor) const {
    const LanePattern a = operand(0);
    if (factor.getSignificantBits() + bit_width<std::uint64_t>(a.max_offset() - a.min_offset()) > 60) return varying();
    return with_offsets([&](unsigned lane) { return a.offset(lane) * factor.getSExtValue(); },
                        a.zeros + factor.countr_zero(), instruction_.hasNoUnsignedWrap() && a.ordered);
  }

  LanePattern bitwise(const APInt* constant) const {
    LanePattern a = operand(0), b = operand(1);
    const unsigned opcode = instruction_.getOpcode();
    if (constant == nullptr) {
      if (a.is_uniform()) std::swap(a, b);
      if (opcode == Instruction::And || !b.is_uniform() || !is_compact(a) || b.zeros < offset_bits(a))
        return uniform_if_operands_are();
      return {.offsets = a.offsets, .zeros = std::min(a.zeros, b.zeros)};
    }
    if (is_compact(a)) {
      const auto low = static_cast<std::int64_t>(constant->zextOrTrunc(max_offset_bits).getZExtValue());
      const auto with = [&](std::int64_t x) {
        return opcode == Instruction::And ? x & low : opcode == Instruction::Or ? x | low : x ^ low;
      };
      return with_offsets([&](unsigned lane) { return with(a.offset(lane)) - with(0); },
                          opcode == Instruction::And ? std::max(a.zeros, b.zeros) : std::min(a.zeros, b.zeros), false);
    }
    if (opcode == Instruction::Xor && constant->isAllOnes())
      return with_offsets([&](unsigned lane) { return -a.offset(lane); }, 0, false);
    // An `and` with a contiguous mask is a remainder, which keeps the offsets unless it wraps.
    if (opcode == Instruction::And && constant->isShiftedMask() && offsets_are_multiples(a, constant->countr_zero()) &&
        is_small_relative_to(a, *constant))
      return {.offsets = a.offsets, .guarded = true, .zeros = std::max(a.zeros, b.zeros)};
    return varying();
  }

  LanePattern shifted(unsigned by) const {
    const LanePattern a = operand(0);
    if (!is_compact(a) && !offsets_are_multiples(a, by)) return varying();
    const bool is_logical = instruction_.getOpcode() == Instruction::LShr;
    LanePattern pattern =
        with_offsets([&](unsigned lane) { return a.offset(lane) >> by; }, a.zeros > by ? a.zeros - by : 0, is_logical);
    pattern.guarded = !is_compact(a) && !(is_logical && a.ordered);
    return pattern;
  }

  /// Handles a flat index that is split into a row and a column. The guard is that all lanes are in one row.
  LanePattern divided(const APInt* constant) const {
    const LanePattern a = operand(0);
    if (!operand(1).is_uniform() || a.min_offset() != 0 || (constant != nullptr && !is_small_relative_to(a, *constant)))
      return varying();
    const bool is_remainder = is_contained<unsigned>({Instruction::URem, Instruction::SRem}, instruction_.getOpcode());
    return {.offsets = is_remainder ? a.offsets : LanePattern::Offsets(), .guarded = true};
  }

  LanePattern extended() const {
    LanePattern pattern = operand(0);
    const bool is_signed = isa<SExtInst>(instruction_);
    const unsigned bits = instruction_.getOperand(0)->getType()->getIntegerBitWidth();
    pattern.guarded = is_signed ? !is_compact(pattern) : !pattern.ordered;
    if (pattern.guarded && !is_small_relative_to(pattern, APInt::getMaxValue(bits))) return varying();
    pattern.ordered = !is_signed;
    return pattern;
  }

  LanePattern element() const {
    SmallMapVector<Value*, APInt, 4> indices;
    APInt constant(64, 0);
    cast<GetElementPtrInst>(instruction_).collectOffset(instruction_.getDataLayout(), 64, indices, constant);
    const LanePattern start = operand(0);
    LanePattern pattern = with_offsets([&](unsigned lane) { return start.offset(lane); }, 0, false);
    for (const auto& [index, scale] : indices) {
      const LanePattern& step = pattern_of_(index);
      if (step.offsets.empty()) continue;
      if (!index->getType()->isIntegerTy(64) || scale.getSignificantBits() > 60 - max_offset_bits) return varying();
      for (auto [lane, offset] : enumerate(pattern.offsets)) offset += step.offsets[lane] * scale.getSExtValue();
    }
    return pattern;
  }

  /// Returns a uniform pattern for a comparison on which all lanes must agree, such as `lane + 32 * n < 64`.
  LanePattern compared() const {
    const auto& test = cast<ICmpInst>(instruction_);
    const LanePattern a = operand(0), b = operand(1);
    if (!a.is_exact() || !b.is_exact()) return varying();
    if (a.offsets == b.offsets && (test.isEquality() || (test.isUnsigned() && a.ordered && b.ordered))) return {};
    if (!b.is_uniform() || !is_compact(a) || test.isEquality()) return varying();
    const CmpInst::Predicate predicate = test.getUnsignedPredicate();
    if (predicate == CmpInst::ICMP_ULT || predicate == CmpInst::ICMP_UGE)
      return b.zeros >= offset_bits(a) ? LanePattern() : varying();
    const APInt* last = nullptr;
    return match(test.getOperand(1), m_APInt(last)) && last->countr_one() >= offset_bits(a) ? LanePattern() : varying();
  }

  Instruction& instruction_;
  unsigned width_;
  function_ref<const LanePattern&(const Value*)> pattern_of_;
};

}  // namespace

LanePattern LanePattern::meet(const LanePattern& other) const {
  if (varying || other.varying || offsets != other.offsets) return {.varying = true};
  return {offsets, false, guarded || other.guarded, ordered && other.ordered, std::min(zeros, other.zeros)};
}

LanePattern pattern_of_result(Instruction& instruction, unsigned width,
                              function_ref<const LanePattern&(const Value*)> pattern_of) {
  const auto is_uniform = [&](unsigned index) { return pattern_of(instruction.getOperand(index)).is_uniform(); };
  const std::optional<Builtin> builtin = builtin_of(instruction);
  if (builtin == Builtin::subgroup_lane) return {.offsets = to_vector<0>(seq<std::int64_t>(width)), .zeros = 32};
  if (builtin == Builtin::shuffle) {
    const auto mode = static_cast<weft::detail::shuffle_mode>(constant_argument(cast<CallInst>(instruction), 2));
    return is_uniform(0) || (mode == weft::detail::shuffle_mode::index && is_uniform(1)) ? LanePattern() : varying();
  }
  if (builtin) return {};
  // Reading once serves all lanes, however the read is ordered.
  if (instruction.mayHaveSideEffects() && !isa<LoadInst>(instruction)) return varying();
  if (all_of(seq(instruction.getNumOperands()), is_uniform)) return {};
  if (any_of(instruction.operand_values(), [&](const Value* value) { return pattern_of(value).varying; }))
    return varying();

  LanePattern pattern = TransferFunction(instruction, width, pattern_of).apply();
  if (!pattern.varying)
    pattern.guarded |=
        any_of(instruction.operand_values(), [&](const Value* value) { return pattern_of(value).guarded; });
  return pattern.is_uniform() ? LanePattern() : pattern;
}

bool adds_guard(Instruction& instruction, unsigned width, function_ref<const LanePattern&(const Value*)> pattern_of) {
  return TransferFunction(instruction, width, pattern_of).apply().guarded;
}

}  // namespace weft::compiler
