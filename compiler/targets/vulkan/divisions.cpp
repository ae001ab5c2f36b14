#include "compiler/targets/vulkan/divisions.hpp"

#include "compiler/targets/vulkan/specialised_values.hpp"

#include <llvm/Transforms/Utils/BypassSlowDivision.h>

namespace weft::compiler {
namespace {

bool is_slow_division(const BinaryOperator& operation, unsigned bits) {
  return operation.isIntDivRem() && operation.getType()->isIntegerTy(bits) && !is_specialised(operation.getOperand(1));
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
