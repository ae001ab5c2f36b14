// Lets code that the plugin adds to the host's module call the kernel library.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Calls a function that the compiler knows by its symbol. The first `named` arguments are its parameters, and any
/// others are variadic. If the file lacks the function, it gets one that traps, since the host never runs device code.
inline CallInst* call_library(IRBuilderBase& builder, StringRef symbol, Type* result, ArrayRef<Value*> arguments,
                              std::optional<std::size_t> named = {}) {
  Module& host = *builder.GetInsertBlock()->getModule();
  const auto parameters =
      map_to_vector(arguments.take_front(named.value_or(arguments.size())), std::mem_fn(&Value::getType));
  auto& function = *cast<Function>(
      host.getOrInsertFunction(symbol, FunctionType::get(result, parameters, named.has_value())).getCallee());
  if (function.isDeclaration()) {
    function.setLinkage(GlobalValue::InternalLinkage);
    IRBuilder<> body(BasicBlock::Create(host.getContext(), "", &function));
    body.CreateIntrinsic(Intrinsic::trap, {});
    body.CreateUnreachable();
  }
  return builder.CreateCall(&function, arguments);
}

}  // namespace weft::compiler
