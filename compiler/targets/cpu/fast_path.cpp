#include "compiler/targets/cpu/fast_path.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/targets/cpu/failure_paths.hpp"
#include "compiler/targets/cpu/lane_pattern.hpp"
#include "compiler/targets/cpu/operations.hpp"

namespace weft::compiler {
namespace {

/// The largest kernel that gets a fast path. In a longer one, or one with a loop, masks cost too little to repay
/// compiling it twice.
constexpr unsigned max_instructions = 500;
constexpr unsigned max_condition_depth = 6;

bool has_loop(const Statement& statement) {
  return statement.kind == Statement::Kind::loop || any_of(statement.body, has_loop) ||
         any_of(statement.otherwise, has_loop);
}

bool compares_positions(const Lanes& lanes, const Value* value, unsigned depth) {
  if (!lanes.pattern_of(value).varying) return true;
  return depth < max_condition_depth && value->getType()->isIntegerTy(1) &&
         isa<ICmpInst, BinaryOperator, SelectInst, FreezeInst>(value) &&
         all_of(
             cast<User>(value)->operand_values(),
             [&](const Value* operand) { return compares_positions(lanes, operand, depth + 1); });
}

/// Tests only the extreme lanes of a comparison between an index with known lane offsets and a uniform bound. Returns
/// null for any other comparison.
Value* agree_on_comparison(Lanes& lanes, const ICmpInst& test) {
  const auto [index, bound, predicate] = as_bound_test(lanes, test);
  const LanePattern& pattern = lanes.pattern_of(index);
  Type* const type = index->getType();
  if (pattern.varying || !lanes.is_uniform(bound) || !type->isIntegerTy()) return nullptr;
  // The offsets must be small enough for the lanes' values to wrap at most once.
  const unsigned offset_bits = std::min(type->getIntegerBitWidth(), 32U) - 1;
  if (offset_bits == 0 || !isIntN(offset_bits, pattern.min_offset()) || !isIntN(offset_bits, pattern.max_offset()))
    return nullptr;

  // The part of a condition that does not decide it may be poison.
  Value *const base = lanes.CreateFreeze(lanes.base(index)), *const limit = lanes.CreateFreeze(lanes.base(bound));
  Value* const lowest = lanes.CreateAdd(base, ConstantInt::getSigned(type, pattern.min_offset()));
  Value* const reach = ConstantInt::get(type, pattern.max_offset() - pattern.min_offset());
  if (pattern.guarded) lanes.fall_back_unless(lanes.CreateFreeze(lanes.guard(index)));
  if (test.isEquality()) {
    lanes.fall_back_unless(lanes.CreateICmpUGT(lanes.CreateSub(limit, lowest), reach));
    return lanes.getInt1(predicate == CmpInst::ICMP_NE);
  }
  Value *const highest = lanes.CreateAdd(lowest, reach), *const answer = lanes.CreateICmp(predicate, lowest, limit);
  lanes.fall_back_unless(lanes.CreateICmp(test.isSigned() ? CmpInst::ICMP_SLE : CmpInst::ICMP_ULE, lowest, highest));
  lanes.fall_back_unless(lanes.CreateICmpEQ(answer, lanes.CreateICmp(predicate, highest, limit)));
  return answer;
}

}  // namespace

Value* agree_on_lanes(Lanes& lanes, Value* answers) {
  Value *const frozen = lanes.CreateFreeze(answers), *const every = lanes.every(frozen);
  lanes.fall_back_unless(lanes.CreateOr(every, lanes.CreateNot(lanes.any(frozen))));
  return every;
}

Value* agree_on(Lanes& lanes, Value* condition) {
  if (lanes.is_uniform(condition)) return lanes.base(condition);
  auto& instruction = *cast<Instruction>(condition);
  if (const auto* test = dyn_cast<ICmpInst>(condition)) {
    if (Value* answer = agree_on_comparison(lanes, *test)) return answer;
  } else if (lanes.pattern_of(condition).varying &&
             (instruction.isBitwiseLogicOp() || isa<SelectInst, FreezeInst>(condition))) {
    return copy_with(lanes, instruction,
                     map_to_vector(instruction.operand_values(), [&](Value* part) { return agree_on(lanes, part); }));
  }
  return agree_on_lanes(lanes, lanes.vector(condition));
}

bool wants_fast_path(Function& step, const Sequence& form) {
  return step.getInstructionCount() <= max_instructions && none_of(form, has_loop) && all<AllocaInst>(step).empty() &&
         calls_of(step, Builtin::barrier).empty();
}

bool follows_from_position(const Lanes& lanes, const Value* condition) {
  return compares_positions(lanes, condition, 0);
}

bool has_effect(const Instruction& instruction) {
  const auto* const call = dyn_cast<CallInst>(&instruction);
  const Function* const callee = call != nullptr ? callee_of(*call) : nullptr;
  // A failure ends the group.
  if (callee != nullptr && is_failure_path(*callee)) return false;
  return instruction.mayHaveSideEffects() && !isa<AssumeInst, NoAliasScopeDeclInst>(instruction) &&
         builtin_of(instruction) != Builtin::subgroup_lane;
}

}  // namespace weft::compiler
