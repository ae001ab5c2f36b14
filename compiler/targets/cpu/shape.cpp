#include "compiler/targets/cpu/shape.hpp"

#include "compiler/passes/markers.hpp"

#include <weft/kernel/markers.hpp>

namespace weft::compiler {
namespace {

using namespace PatternMatch;

Shape varying() { return {.varying = true}; }

/// Keeps sums and products of offsets far from overflow.
constexpr unsigned most_offset_bits = 40;
/// A guard is worth having if it fails in at most one vector of this many.
constexpr std::uint64_t least_vectors_per_period = 8;

unsigned offset_bits(const Shape& shape) { return bit_width(static_cast<std::uint64_t>(shape.greatest())); }

/// Whether the offsets lie wholly in low bits that the base leaves clear.
bool is_compact(const Shape& shape) { return shape.least() == 0 && offset_bits(shape) <= shape.zeros; }

bool offsets_are_multiples(const Shape& shape, unsigned shift) {
  return all_of(shape.offsets, [&](std::int64_t offset) { return countr_zero<std::uint64_t>(offset) >= int(shift); });
}

bool is_short_beside(const Shape& shape, const APInt& period) {
  return period.ugt((shape.greatest() - shape.least()) * least_vectors_per_period);
}

/// One instruction's rule. Its result is guarded only if the instruction itself needs a test.
class Rule {
 public:
  Rule(Instruction& instruction, unsigned width, function_ref<const Shape&(const Value*)> shape_of)
      : instruction_(instruction), width_(width), shape_of_(shape_of) {}

  Shape apply() const {
    Shape shape = by_opcode();
    if (shape.varying) return shape;
    if (all_of(shape.offsets, [](std::int64_t offset) { return offset == 0; })) shape.offsets.clear();
    const unsigned bits = instruction_.getDataLayout().getTypeSizeInBits(instruction_.getType());
    if (bit_width<std::uint64_t>(shape.greatest() - shape.least()) >= int(std::min(bits, most_offset_bits)))
      return varying();
    shape.zeros = std::min(shape.zeros, bits);
    shape.ordered = shape.least() == 0 && (shape.ordered || is_compact(shape));
    return shape;
  }

 private:
  Shape operand(unsigned index) const {
    const Value* const value = instruction_.getOperand(index);
    Shape shape = shape_of_(value);
    if (shape.is_uniform() && value->getType()->isIntegerTy())
      shape.zeros = computeKnownBits(value, instruction_.getDataLayout()).countMinTrailingZeros();
    return shape;
  }

  Shape with_offsets(function_ref<std::int64_t(unsigned)> offset, unsigned zeros, bool ordered) const {
    return {.offsets = map_to_vector<0>(seq(width_), offset), .ordered = ordered, .zeros = zeros};
  }

  static Shape kept(Shape shape, bool guarded) {
    shape.guarded = guarded;
    return shape;
  }

  Shape by_opcode() const {
    const APInt* constant = nullptr;
    if (instruction_.isBinaryOp()) match(instruction_.getOperand(1), m_APInt(constant));
    switch (instruction_.getOpcode()) {
      case Instruction::Add: return sum(1, instruction_.hasNoUnsignedWrap());
      case Instruction::Sub: return sum(-1, false);
      case Instruction::Mul: return constant != nullptr ? product(*constant) : if_all_alike();
      case Instruction::Shl:
        return constant != nullptr ? product(APInt(constant->getBitWidth(), 1) << *constant) : if_all_alike();
      case Instruction::Or:
        if (cast<PossiblyDisjointInst>(instruction_).isDisjoint()) return sum(1, true);
        [[fallthrough]];
      case Instruction::And:
      case Instruction::Xor: return bitwise(constant);
      case Instruction::LShr:
      case Instruction::AShr: return constant != nullptr ? shifted(constant->getLimitedValue(63)) : if_all_alike();
      case Instruction::UDiv:
      case Instruction::SDiv:
      case Instruction::URem:
      case Instruction::SRem: return divided(constant);
      case Instruction::ZExt:
      case Instruction::SExt: return extended();
      case Instruction::Trunc: {
        Shape shape = kept(operand(0), false);
        shape.ordered = false;
        return shape;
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

  /// A product of values that are probably uniform probably is too.
  Shape if_all_alike() const { return operand(0).offsets.empty() && operand(1).offsets.empty() ? Shape() : varying(); }

  Shape sum(int sign, bool never_wraps) const {
    const Shape a = operand(0), b = operand(1);
    return with_offsets([&](unsigned lane) { return a.offset(lane) + sign * b.offset(lane); },
                        std::min(a.zeros, b.zeros), never_wraps && a.ordered && b.ordered);
  }

  Shape product(const APInt& factor) const {
    const Shape a = operand(0);
    if (factor.getSignificantBits() + bit_width<std::uint64_t>(a.greatest() - a.least()) > 60) return varying();
    return with_offsets([&](unsigned lane) { return a.offset(lane) * factor.getSExtValue(); },
                        a.zeros + factor.countr_zero(), instruction_.hasNoUnsignedWrap() && a.ordered);
  }

  Shape bitwise(const APInt* constant) const {
    Shape a = operand(0), b = operand(1);
    const unsigned opcode = instruction_.getOpcode();
    if (constant == nullptr) {
      if (a.is_uniform()) std::swap(a, b);
      if (opcode == Instruction::And || !b.is_uniform() || !is_compact(a) || b.zeros < offset_bits(a))
        return if_all_alike();
      return {.offsets = a.offsets, .zeros = std::min(a.zeros, b.zeros)};
    }
    if (is_compact(a)) {
      const auto low = static_cast<std::int64_t>(constant->zextOrTrunc(most_offset_bits).getZExtValue());
      const auto with = [&](std::int64_t x) {
        return opcode == Instruction::And ? x & low : opcode == Instruction::Or ? x | low : x ^ low;
      };
      return with_offsets([&](unsigned lane) { return with(a.offset(lane)) - with(0); },
                          opcode == Instruction::And ? std::max(a.zeros, b.zeros) : std::min(a.zeros, b.zeros), false);
    }
    if (opcode == Instruction::Xor && constant->isAllOnes())
      return with_offsets([&](unsigned lane) { return -a.offset(lane); }, 0, false);
    // A run of ones takes a remainder.
    if (opcode == Instruction::And && constant->isShiftedMask() && offsets_are_multiples(a, constant->countr_zero()) &&
        is_short_beside(a, *constant))
      return {.offsets = a.offsets, .guarded = true, .zeros = std::max(a.zeros, b.zeros)};
    return varying();
  }

  Shape shifted(unsigned by) const {
    const Shape a = operand(0);
    if (!is_compact(a) && !offsets_are_multiples(a, by)) return varying();
    const bool is_logical = instruction_.getOpcode() == Instruction::LShr;
    Shape shape =
        with_offsets([&](unsigned lane) { return a.offset(lane) >> by; }, a.zeros > by ? a.zeros - by : 0, is_logical);
    shape.guarded = !is_compact(a) && !(is_logical && a.ordered);
    return shape;
  }

  /// A row and a column from a flat index.
  Shape divided(const APInt* constant) const {
    const Shape a = operand(0);
    if (!operand(1).is_uniform() || a.least() != 0 || (constant != nullptr && !is_short_beside(a, *constant)))
      return varying();
    const bool is_remainder = is_contained<unsigned>({Instruction::URem, Instruction::SRem}, instruction_.getOpcode());
    return {.offsets = is_remainder ? a.offsets : Shape::Offsets(), .guarded = true};
  }

  Shape extended() const {
    Shape shape = operand(0);
    const bool is_signed = isa<SExtInst>(instruction_);
    const unsigned bits = instruction_.getOperand(0)->getType()->getIntegerBitWidth();
    shape.guarded = is_signed ? !is_compact(shape) : !shape.ordered;
    if (shape.guarded && !is_short_beside(shape, APInt::getMaxValue(bits))) return varying();
    shape.ordered = !is_signed;
    return shape;
  }

  Shape element() const {
    SmallMapVector<Value*, APInt, 4> indices;
    APInt constant(64, 0);
    cast<GetElementPtrInst>(instruction_).collectOffset(instruction_.getDataLayout(), 64, indices, constant);
    const Shape start = operand(0);
    Shape shape = with_offsets([&](unsigned lane) { return start.offset(lane); }, 0, false);
    for (const auto& [index, scale] : indices) {
      const Shape& step = shape_of_(index);
      if (step.offsets.empty()) continue;
      if (!index->getType()->isIntegerTy(64) || scale.getSignificantBits() > 60 - most_offset_bits) return varying();
      for (auto [lane, offset] : enumerate(shape.offsets)) offset += step.offsets[lane] * scale.getSExtValue();
    }
    return shape;
  }

  /// Uniform where all lanes must agree, as in `lane + 32 * n < 64`.
  Shape compared() const {
    const auto& test = cast<ICmpInst>(instruction_);
    const Shape a = operand(0), b = operand(1);
    if (!a.is_exact() || !b.is_exact()) return varying();
    if (a.offsets == b.offsets && (test.isEquality() || (test.isUnsigned() && a.ordered && b.ordered))) return {};
    if (!b.is_uniform() || !is_compact(a) || test.isEquality()) return varying();
    const CmpInst::Predicate predicate = test.getUnsignedPredicate();
    if (predicate == CmpInst::ICMP_ULT || predicate == CmpInst::ICMP_UGE)
      return b.zeros >= offset_bits(a) ? Shape() : varying();
    const APInt* last = nullptr;
    return match(test.getOperand(1), m_APInt(last)) && last->countr_one() >= offset_bits(a) ? Shape() : varying();
  }

  Instruction& instruction_;
  unsigned width_;
  function_ref<const Shape&(const Value*)> shape_of_;
};

}  // namespace

Shape Shape::meet(const Shape& other) const {
  if (varying || other.varying || offsets != other.offsets) return {.varying = true};
  return {offsets, false, guarded || other.guarded, ordered && other.ordered, std::min(zeros, other.zeros)};
}

Shape shape_of_result(Instruction& instruction, unsigned width, function_ref<const Shape&(const Value*)> shape_of) {
  const auto is_uniform = [&](unsigned index) { return shape_of(instruction.getOperand(index)).is_uniform(); };
  const std::optional<Marker> marker = marker_of(instruction);
  if (marker == Marker::subgroup_lane) return {.offsets = to_vector<0>(seq<std::int64_t>(width)), .zeros = 32};
  if (marker == Marker::shuffle) {
    const auto mode = static_cast<weft::detail::shuffle_mode>(constant_argument(cast<CallInst>(instruction), 2));
    return is_uniform(0) || (mode == weft::detail::shuffle_mode::index && is_uniform(1)) ? Shape() : varying();
  }
  if (marker) return {};
  // Reading once serves all lanes, however the read is ordered.
  if (instruction.mayHaveSideEffects() && !isa<LoadInst>(instruction)) return varying();
  if (all_of(seq(instruction.getNumOperands()), is_uniform)) return {};
  if (any_of(instruction.operand_values(), [&](const Value* value) { return shape_of(value).varying; }))
    return varying();

  Shape shape = Rule(instruction, width, shape_of).apply();
  if (!shape.varying)
    shape.guarded |= any_of(instruction.operand_values(), [&](const Value* value) { return shape_of(value).guarded; });
  return shape.is_uniform() ? Shape() : shape;
}

bool adds_guard(Instruction& instruction, unsigned width, function_ref<const Shape&(const Value*)> shape_of) {
  return Rule(instruction, width, shape_of).apply().guarded;
}

}  // namespace weft::compiler
