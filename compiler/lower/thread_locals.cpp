#include "compiler/lower/thread_locals.hpp"

#include "compiler/frontend/local_statics.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/host_variables.hpp"
#include "compiler/ir/objects.hpp"
#include "compiler/lower/global_writes.hpp"

#include <llvm/IR/ReplaceConstant.h>

namespace weft::compiler {
namespace {

void initialise(IRBuilderBase& builder, AllocaInst& own, GlobalVariable& variable) {
  Constant* const value = variable.getInitializer();
  if (!value->getType()->isAggregateType()) {
    builder.CreateAlignedStore(value, &own, own.getAlign());
  } else if (value->isNullValue()) {
    builder.CreateMemSet(&own, builder.getInt8(0), size_of_object(variable), own.getAlign());
  } else {
    auto* const first = new GlobalVariable(*variable.getParent(), value->getType(), true, GlobalValue::PrivateLinkage,
                                           value, variable.getName() + ".first");
    first->setAlignment(own.getAlign());
    builder.CreateMemCpy(&own, own.getAlign(), first, own.getAlign(), size_of_object(variable));
  }
}

std::string described(StringRef symbol) {
  // This guard is shared by all the variables of a file that are outside functions.
  if (symbol.starts_with("__tls_guard")) return "this thread_local variable";
  return "the thread_local variable '" +
         demangle(symbol.starts_with("_ZGV") ? guarded_symbol_of(symbol) : symbol.str()) + "'";
}

}  // namespace

SmallVector<GlobalVariable*> thread_locals_in(Module& module) {
  return filter_to_vector(make_pointer_range(module.globals()), [](const GlobalVariable* variable) {
    return variable->hasAttribute(thread_local_attribute) && variable->hasInitializer();
  });
}

void localise_thread_locals(Function& entry) {
  for (GlobalVariable* variable : thread_locals_in(*entry.getParent())) {
    convertUsersOfConstantsToInstructions({variable});
    IRBuilder<> builder(&entry.front(), entry.front().getFirstNonPHIOrDbgOrAlloca());
    AllocaInst* const own = IRBuilder<>(&entry.front().front()).CreateAlloca(variable->getValueType());
    own->setAlignment(entry.getDataLayout().getPreferredAlign(variable));
    initialise(builder, *own, *variable);
    variable->replaceUsesWithIf(own, [&](const Use& use) {
      const auto* const user = dyn_cast<Instruction>(use.getUser());
      return user != nullptr && user->getFunction() == &entry;
    });
    variable->setInitializer(nullptr);
    variable->setLinkage(GlobalValue::ExternalLinkage);
  }
}

void refuse_thread_locals(Module& module) {
  for (GlobalVariable& variable : module.globals()) {
    if (!variable.hasAttribute(thread_local_attribute)) continue;
    convertUsersOfConstantsToInstructions({&variable});
    for (User* user : variable.users())
      if (auto* instruction = dyn_cast<Instruction>(user))
        refuse_before(*instruction, "a kernel cannot use " + described(variable.getName()) +
                                        ", which must be defined in the kernel's file, start as a constant without "
                                        "addresses, and have no destructor; use a local variable");
    variable.replaceAllUsesWith(PoisonValue::get(variable.getType()));
  }
}

}  // namespace weft::compiler
