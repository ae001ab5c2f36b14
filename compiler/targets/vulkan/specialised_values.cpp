#include "compiler/targets/vulkan/specialised_values.hpp"

#include "compiler/ir/builtins.hpp"

namespace weft::compiler {

bool is_specialised(const Value* value, unsigned depth) {
  if (isa<Constant>(value) || builtin_of(*value) == Builtin::group_size || builtin_of(*value) == Builtin::subgroup_size)
    return true;
  return depth != 0 && isa<BinaryOperator, CastInst, FreezeInst, SelectInst, CmpInst, IntrinsicInst>(value) &&
         all_of(cast<User>(value)->operand_values(),
                [&](const Value* operand) { return is_specialised(operand, depth - 1); });
}

bool counts_by_powers(const BasicBlock& header) {
  const auto is_bounded = [](const Value* counter) {
    return any_of(counter->uses(), [](const Use& use) {
      return isa<ICmpInst>(use.getUser()) && is_specialised(use.getUser()->getOperand(1 - use.getOperandNo()));
    });
  };
  return any_of(header.phis(), [&](const PHINode& counter) {
    BinaryOperator* next = nullptr;
    Value *start = nullptr, *step = nullptr;
    return matchSimpleRecurrence(&counter, next, start, step) && next->isShift() && isa<Constant>(step) &&
           is_specialised(start) && (is_bounded(&counter) || is_bounded(next));
  });
}

}  // namespace weft::compiler
