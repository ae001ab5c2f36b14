#include "compiler/targets/cpu/prefetch.hpp"

#include "compiler/targets/cpu/lane_pattern.hpp"
#include "compiler/targets/cpu/step.hpp"
#include "contract/programs/cpu.hpp"

#include <cmath>

namespace weft::compiler {
namespace {

using namespace PatternMatch;

constexpr std::int64_t cache_line = 64, row_distance = 1024;
/// For a group of several rows, which may itself be about to read what is nearer.
constexpr std::int64_t tile_distance = 4096;
constexpr unsigned every_level = 3, outer_levels = 2;
/// A group that moves on by more bytes than this has gone to another row.
constexpr double longest_group_step = 16 << 10;
constexpr double usual_group_size = 256;
constexpr unsigned deepest_search = 10;

/// About how much the value grows from one group to the next along x. Infinite if that depends on an argument.
double growth_of(const Value* value, unsigned depth = 0) {
  if (loads_group_field(*value, offsetof(image::CpuGroup, id))) return 1;
  const auto* const instruction = dyn_cast<Instruction>(value);
  if (instruction == nullptr || isa<LoadInst, PHINode, CallInst>(instruction) || depth == deepest_search) return 0;
  const auto of = [&](unsigned index) { return growth_of(instruction->getOperand(index), depth + 1); };
  if (const auto* step = dyn_cast<GetElementPtrInst>(instruction)) {
    SmallMapVector<Value*, APInt, 4> indices;
    APInt constant(64, 0);
    step->collectOffset(step->getDataLayout(), 64, indices, constant);
    double growth = of(0);
    for (const auto& [index, scale] : indices) growth += growth_of(index, depth + 1) * scale.signedRoundToDouble();
    return growth;
  }
  if (!instruction->isBinaryOp()) return isa<CastInst, FreezeInst>(instruction) ? of(0) : 0;

  const double first = of(0), second = of(1);
  if (first == 0 && second == 0) return 0;
  Value* other = instruction->getOperand(first != 0 ? 1 : 0);
  match(other, m_ZExt(m_Value(other)));
  const auto* const constant = dyn_cast<ConstantInt>(other);
  const double number = constant != nullptr ? constant->getValue().signedRoundToDouble()
                        : loads_group_field(*other, offsetof(image::CpuGroup, size)) ? usual_group_size
                                                                                     : INFINITY;
  switch (instruction->getOpcode()) {
    case Instruction::Mul: return (first + second) * number;
    case Instruction::Shl: return first * std::exp2(number);
    case Instruction::LShr:
    case Instruction::AShr: return first / std::exp2(number);
    default: return first + second;
  }
}

/// As far past the address as that is past the last turn's.
Value* extrapolate(Lanes& lanes, Value* address) {
  BasicBlock& entry = lanes.GetInsertBlock()->getParent()->front();
  Value* const last = IRBuilder<>(&entry, entry.begin()).CreateAlloca(address->getType());
  Value* const step = lanes.CreatePtrDiff(lanes.getInt8Ty(), address, lanes.CreateLoad(address->getType(), last));
  lanes.CreateStore(address, last);
  return lanes.CreatePtrAdd(address, step);
}

bool is_arithmetic(const Value& value) { return isa<BinaryOperator, CastInst, FreezeInst, GetElementPtrInst>(value); }

/// The value as it will be in the next group along x.
Value* in_next_group(Lanes& lanes, Value* value, unsigned depth = 0) {
  if (loads_group_field(*value, offsetof(image::CpuGroup, id))) return lanes.CreateAdd(value, lanes.getInt32(1));
  auto* const instruction = dyn_cast<Instruction>(value);
  if (!is_arithmetic(*value) || depth == deepest_search || instruction->isIntDivRem()) return value;
  const auto operands = map_to_vector(instruction->operand_values(),
                                      [&](Value* operand) { return in_next_group(lanes, operand, depth + 1); });
  if (equal(operands, instruction->operand_values())) return value;
  Instruction* const copy = lanes.Insert(instruction->clone());
  copy->dropPoisonGeneratingFlags();
  for (const auto [index, operand] : enumerate(operands)) copy->setOperand(index, operand);
  return copy;
}

void request(Lanes& lanes, Value* address, unsigned level) {
  // For reading, as data.
  lanes.CreateIntrinsic(lanes.getVoidTy(), Intrinsic::prefetch,
                        {address, lanes.getInt32(0), lanes.getInt32(level), lanes.getInt32(1)});
}

bool depends_on_row(const Value* value, unsigned depth = 0) {
  if (const auto* parameter = dyn_cast<Argument>(value))
    return parameter->getArgNo() == static_cast<unsigned>(StepParameter::y);
  return depth < deepest_search && is_arithmetic(*value) &&
         any_of(
             cast<User>(value)->operand_values(), [&](const Value* from) { return depends_on_row(from, depth + 1); });
}

}  // namespace

void prefetch(Lanes& lanes, Value* address, std::int64_t bytes) {
  Value* start = lanes.base(address);
  unsigned level = every_level;
  if (lanes.looping == Lanes::Looping::striding) {
    start = extrapolate(lanes, start);
  } else if (const double growth = growth_of(address); lanes.looping != Lanes::Looping::none || growth <= 0) {
    return;
  } else if (growth <= longest_group_step) {
    start = lanes.CreatePtrAdd(start, lanes.getInt64(depends_on_row(address) ? tile_distance : row_distance));
  } else {
    start = in_next_group(lanes, start);
    level = outer_levels;  // Rows that are a power of two apart would evict each other from the first.
  }
  for (std::int64_t line = 0; line < bytes; line += cache_line)
    request(lanes, lanes.CreatePtrAdd(start, lanes.getInt64(line)), level);
}

void prefetch_next_tile(Lanes& lanes, Value* address) {
  const LanePattern& pattern = lanes.pattern_of(address);
  if (!pattern.offsets.empty()) {
    Value* const next = extrapolate(lanes, lanes.base(address));
    std::set<std::int64_t> lines;
    for (const std::int64_t offset : pattern.offsets)
      if (lines.insert(offset & -cache_line).second)
        request(lanes, lanes.CreatePtrAdd(next, lanes.getInt64(offset)), outer_levels);
    return;
  }
  Value *const addresses = lanes.vector(address), *const first =
                                                      lanes.CreateExtractElement(addresses, std::uint64_t{0});
  Value* const step = lanes.CreatePtrDiff(lanes.getInt8Ty(), extrapolate(lanes, first), first);
  for (const unsigned lane : seq(lanes.width))
    request(lanes, lanes.CreatePtrAdd(lanes.CreateExtractElement(addresses, lane), step), outer_levels);
}

}  // namespace weft::compiler
