#include "compiler/targets/cpu/prefetch.hpp"

#include "compiler/targets/cpu/instruction_set.hpp"
#include "compiler/targets/cpu/lane_pattern.hpp"
#include "compiler/targets/cpu/step.hpp"
#include "contract/programs/cpu.hpp"

#include <cmath>

namespace weft::compiler {
namespace {

constexpr std::int64_t row_distance = 1024;
/// The prefetch distance in bytes for a group of several rows, which may be about to read nearer addresses itself.
constexpr std::int64_t tile_distance = 4096;
constexpr unsigned every_level = 3, outer_levels = 2;
/// The deepest expression that `in_next_group` copies.
constexpr unsigned max_depth = 10;

/// Predicts the next iteration's address, by adding the stride since the previous iteration.
Value* extrapolate(Lanes& lanes, Value* address) {
  BasicBlock& entry = lanes.GetInsertBlock()->getParent()->front();
  Value* const last = IRBuilder<>(&entry, entry.begin()).CreateAlloca(address->getType());
  Value* const stride = lanes.CreatePtrDiff(lanes.getInt8Ty(), address, lanes.CreateLoad(address->getType(), last));
  lanes.CreateStore(address, last);
  return lanes.CreatePtrAdd(address, stride);
}

bool is_arithmetic(const Value& value) { return isa<BinaryOperator, CastInst, FreezeInst, GetElementPtrInst>(value); }

/// The value as it will be in the next group along x.
Value* in_next_group(Lanes& lanes, Value* value, unsigned depth = 0) {
  if (loads_group_field(*value, offsetof(image::CpuGroup, id))) return lanes.CreateAdd(value, lanes.getInt32(1));
  auto* const instruction = dyn_cast<Instruction>(value);
  if (!is_arithmetic(*value) || depth == max_depth || instruction->isIntDivRem()) return value;
  const auto operands = map_to_vector(instruction->operand_values(),
                                      [&](Value* operand) { return in_next_group(lanes, operand, depth + 1); });
  if (equal(operands, instruction->operand_values())) return value;
  Instruction* const copy = lanes.Insert(instruction->clone());
  copy->dropPoisonGeneratingFlags();
  for (const auto [index, operand] : enumerate(operands)) copy->setOperand(index, operand);
  return copy;
}

void emit_prefetch(Lanes& lanes, Value* address, unsigned level) {
  // A read prefetch into the data cache.
  lanes.CreateIntrinsic(lanes.getVoidTy(), Intrinsic::prefetch,
                        {address, lanes.getInt32(0), lanes.getInt32(level), lanes.getInt32(1)});
}

}  // namespace

void prefetch(Lanes& lanes, Value* address, const AccessMotion& motion, std::int64_t bytes) {
  using enum AccessMotion::NextGroup;
  if (motion.is_trailing) return;
  Value* start = lanes.base(address);
  unsigned level = every_level;
  if (lanes.looping == Lanes::Looping::striding) {
    start = extrapolate(lanes, start);
  } else if (lanes.looping != Lanes::Looping::none || motion.next_group == unknown) {
    return;
  } else if (motion.next_group != another_row) {
    start = lanes.CreatePtrAdd(start, lanes.getInt64(motion.next_group == along_rows ? tile_distance : row_distance));
  } else {
    start = in_next_group(lanes, start);
    level = outer_levels;  // Rows that are a power of two apart would evict each other from L1.
  }
  for (std::int64_t line = 0; line < bytes; line += cache_line_bytes)
    emit_prefetch(lanes, lanes.CreatePtrAdd(start, lanes.getInt64(line)), level);
}

void prefetch_next_tile(Lanes& lanes, Value* address) {
  const LanePattern& pattern = lanes.pattern_of(address);
  if (!pattern.offsets.empty()) {
    Value* const next = extrapolate(lanes, lanes.base(address));
    std::set<std::int64_t> lines;
    for (const std::int64_t offset : pattern.offsets)
      if (lines.insert(offset & -cache_line_bytes).second)
        emit_prefetch(lanes, lanes.CreatePtrAdd(next, lanes.getInt64(offset)), outer_levels);
    return;
  }
  Value *const addresses = lanes.vector(address), *const first =
                                                      lanes.CreateExtractElement(addresses, std::uint64_t{0});
  Value* const stride = lanes.CreatePtrDiff(lanes.getInt8Ty(), extrapolate(lanes, first), first);
  for (const unsigned lane : seq(lanes.width))
    emit_prefetch(lanes, lanes.CreatePtrAdd(lanes.CreateExtractElement(addresses, lane), stride), outer_levels);
}

}  // namespace weft::compiler
