#include "compiler/targets/cpu/trailing_loads.hpp"

#include "compiler/targets/cpu/accesses.hpp"
#include "compiler/targets/cpu/step.hpp"
#include "contract/programs/cpu.hpp"

#include <llvm/Analysis/ConstantFolding.h>

#include <cmath>

namespace weft::compiler {
namespace {

constexpr StringLiteral trailing_metadata = "weft.follower";
/// In rows and planes, and then in bytes.
constexpr std::int64_t widest_stencil = 8, cache_line = 64;
constexpr std::size_t max_loads = 256;
constexpr unsigned deepest_search = 24;

/// Computes addresses for one thread of an imagined launch. That sees through index arithmetic however it is
/// arranged, and a coincidence costs only a prefetch.
class Sample {
 public:
  /// The thread is one further along `axis` than the first sample's; x stands for not moving.
  Sample(Function& step, unsigned axis, MapVector<const Value*, std::uint64_t>& unknowns)
      : step_(step), axis_(axis), unknowns_(unknowns) {}

  std::int64_t address(Value* pointer) {
    auto* const element = dyn_cast<GEPOperator>(pointer);
    SmallMapVector<Value*, APInt, 4> indices;
    APInt offset(64, 0);
    if (element == nullptr || !element->collectOffset(step_.getDataLayout(), 64, indices, offset))
      return static_cast<std::int64_t>(unknown(*pointer) << 40);
    for (const auto& [index, scale] : indices) offset += integer(index, 0)->getValue().sextOrTrunc(64) * scale;
    return (offset + address(element->getPointerOperand())).getSExtValue();
  }

 private:
  /// Of about the size of a matrix's side, and no simple multiple of another.
  std::uint64_t unknown(const Value& value) {
    return unknowns_.try_emplace(&value, 1009 + 137 * unknowns_.size()).first->second;
  }

  std::uint64_t leaf(const Value& value) {
    constexpr std::uint64_t usual = 8;
    for (const unsigned axis : {0U, 1U, 2U}) {
      const Argument* const place = step_.getArg(static_cast<unsigned>(StepParameter::x) + axis);
      const std::size_t field = axis * sizeof(std::uint32_t);
      // A group that is fixed at one row has no place within it.
      const bool moves = axis != 0 && axis == axis_;
      if (&value == place) return usual + (moves ? 1 : 0);
      if (loads_group_field(value, offsetof(image::CpuGroup, id) + field))
        return usual + (moves && place->use_empty() ? 1 : 0);
      if (loads_group_field(value, offsetof(image::CpuGroup, size) + field)) return usual;
    }
    return unknown(value);
  }

  ConstantInt* integer(Value* value, unsigned depth) {
    if (auto* constant = dyn_cast<ConstantInt>(value)) return constant;
    if (ConstantInt* known = known_.lookup(value)) return known;
    ConstantInt* result = nullptr;
    if (isa<BinaryOperator, TruncInst, ZExtInst, SExtInst, FreezeInst>(value) && depth < deepest_search) {
      auto* const instruction = cast<Instruction>(value);
      const auto operands = map_to_vector(instruction->operand_values(),
                                          [&](Value* operand) -> Constant* { return integer(operand, depth + 1); });
      result = dyn_cast_or_null<ConstantInt>(ConstantFoldInstOperands(instruction, operands, step_.getDataLayout()));
    }
    if (result == nullptr)
      result = ConstantInt::get(value->getContext(),
                                APInt(64, leaf(*value)).zextOrTrunc(value->getType()->getIntegerBitWidth()));
    return known_[value] = result;
  }

  Function& step_;
  unsigned axis_;
  MapVector<const Value*, std::uint64_t>& unknowns_;
  DenseMap<const Value*, ConstantInt*> known_;
};

struct Walk {
  LoadInst* load;
  double start, row, plane;  ///< in bytes, and as numbers that cannot overflow
};

bool trails(const Walk& behind, const Walk& ahead) {
  if (behind.row != ahead.row || behind.plane != ahead.plane || behind.start >= ahead.start) return false;
  double rest = ahead.start - behind.start;
  for (const double stride : {behind.plane, behind.row})
    if (stride > 0) rest -= stride * std::clamp<double>(std::round(rest / stride), -widest_stencil, widest_stencil);
  return std::abs(rest) < cache_line;
}

}  // namespace

void mark_trailing_loads(Function& step) {
  MapVector<const Value*, std::uint64_t> unknowns;
  Sample here(step, 0, unknowns), next_row(step, 1, unknowns), next_plane(step, 2, unknowns);
  for (BasicBlock& block : step) {
    SmallVector<Walk> walks;
    for (Instruction& instruction : block) {
      auto* const load = dyn_cast<LoadInst>(&instruction);
      if (load == nullptr || is_local_memory(load->getPointerOperand()) || walks.size() == max_loads) continue;
      const auto address_in = [&](Sample& sample) {
        return static_cast<double>(sample.address(load->getPointerOperand()));
      };
      const double start = address_in(here);
      walks.push_back({load, start, address_in(next_row) - start, address_in(next_plane) - start});
    }
    for (const Walk& walk : walks)
      if (any_of(walks, [&](const Walk& other) { return trails(walk, other); }))
        walk.load->setMetadata(trailing_metadata, MDNode::get(step.getContext(), {}));
  }
}

bool is_trailing_load(const Instruction& access) { return access.hasMetadata(trailing_metadata); }

}  // namespace weft::compiler
