#include "compiler/targets/cpu/retreat.hpp"

#include "compiler/passes/markers.hpp"
#include "compiler/targets/cpu/failure_paths.hpp"

namespace weft::compiler {
namespace {

/// In a longer kernel, or one with a loop, masks are too small a part to repay compiling it twice.
constexpr unsigned most_instructions = 500;
constexpr unsigned deepest_search = 6;

bool has_loop(const Statement& statement) {
  return statement.kind == Statement::Kind::loop || any_of(statement.body, has_loop) ||
         any_of(statement.otherwise, has_loop);
}

bool compares_positions(const Lanes& lanes, const Value* value, unsigned depth) {
  if (!lanes.shape_of(value).varying) return true;
  return depth < deepest_search && value->getType()->isIntegerTy(1) &&
         isa<ICmpInst, BinaryOperator, SelectInst, FreezeInst>(value) &&
         all_of(
             cast<User>(value)->operand_values(),
             [&](const Value* operand) { return compares_positions(lanes, operand, depth + 1); });
}

}  // namespace

bool is_worth_copying(Function& step, const Sequence& form) {
  return step.getInstructionCount() <= most_instructions && none_of(form, has_loop) && all<AllocaInst>(step).empty() &&
         calls_of(step, Marker::barrier).empty();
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
         marker_of(instruction) != Marker::subgroup_lane;
}

}  // namespace weft::compiler
