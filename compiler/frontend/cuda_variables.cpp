#include "compiler/frontend/cuda_variables.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/objects.hpp"
#include "compiler/ir/shared_memory.hpp"

#include <llvm/IR/ReplaceConstant.h>

namespace weft::compiler {
namespace {

constexpr StringLiteral space_attribute = "weft.cuda.space", bytes_attribute = "weft.cuda.bytes";

std::uint64_t number_in(const GlobalVariable& variable, StringRef attribute) {
  std::uint64_t number = 0;
  to_integer(variable.getAttribute(attribute).getValueAsString(), number, 10);
  return number;
}

Value* device_address(Function& function, GlobalVariable& variable) {
  const std::uint64_t bytes = number_in(variable, bytes_attribute);
  if (bytes == 0) return dynamic_shared(*function.getParent());
  IRBuilder<> builder(&function.front(), function.front().getFirstNonPHIOrDbgOrAlloca());
  return emit(builder, Builtin::variable,
              {&variable, builder.getInt64(size_of_object(variable)), builder.getInt64(bytes),
               builder.getInt64(variable.getAlign().valueOrOne().value()),
               builder.getInt32(number_in(variable, space_attribute))});
}

}  // namespace

void mark_cuda_variable(GlobalVariable& variable, space where, std::uint64_t bytes) {
  variable.addAttribute(space_attribute, utostr(static_cast<unsigned>(where)));
  variable.addAttribute(bytes_attribute, utostr(bytes));
}

void recognise_cuda_variables(Function& function) {
  for (GlobalVariable& variable : function.getParent()->globals()) {
    if (!variable.hasAttribute(space_attribute)) continue;
    convertUsersOfConstantsToInstructions({&variable}, &function);
    SmallVector<Use*> uses;
    for (Use& use : variable.uses())
      if (const auto* user = dyn_cast<Instruction>(use.getUser()); user != nullptr && user->getFunction() == &function)
        uses.push_back(&use);
    if (uses.empty()) continue;
    Value* const address = device_address(function, variable);
    for (Use* use : uses) use->set(address);
  }
}

}  // namespace weft::compiler
