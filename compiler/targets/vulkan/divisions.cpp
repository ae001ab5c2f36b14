#include "compiler/targets/vulkan/divisions.hpp"

#include "compiler/ir/builtins.hpp"

#include <llvm/Transforms/Utils/BypassSlowDivision.h>

namespace weft::compiler {
namespace {

/// Whether the driver knows the value when it compiles, as it does the sizes of groups and subgroups.
bool is_known_to_driver(const Value* value, int depth = 4) {
  if (isa<Constant>(value) || is_contained({Builtin::group_size, Builtin::subgroup_size}, builtin_of(*value)))
    return true;
  return depth > 0 && isa<BinaryOperator, CastInst, FreezeInst>(value) &&
         all_of(cast<User>(value)->operands(), [&](const Value* each) { return is_known_to_driver(each, depth - 1); });
}

bool is_slow_division(const BinaryOperator& operation, unsigned bits) {
  return operation.isIntDivRem() && operation.getType()->isIntegerTy(bits) &&
         !is_known_to_driver(operation.getOperand(1));
}

}  // namespace

void expand_integer_divisions(Function& function) {
  SetVector<BasicBlock*> with_wide;
  for (BinaryOperator* operation : all<BinaryOperator>(function))
    if (is_slow_division(*operation, 64)) with_wide.insert(operation->getParent());
  for (BasicBlock* block : with_wide) bypassSlowDivision(block, {{64, 32}});

  for (BinaryOperator* operation : all<BinaryOperator>(function)) {
    if (!is_slow_division(*operation, 32)) continue;
    IRBuilder<> builder(operation);
    Type* const word = builder.getInt32Ty();
    const FunctionCallee callee = function.getParent()->getOrInsertFunction(
        std::string("integer_") + operation->getOpcodeName(), word, word, word);
    replace(*operation, builder.CreateCall(callee, {operation->getOperand(0), operation->getOperand(1)}));
  }
}

}  // namespace weft::compiler
