#include "compiler/ir/native_calls.hpp"

namespace weft::compiler {
namespace {

constexpr StringLiteral native_attribute = "weft.native";

}  // namespace

Value* call_native(IRBuilderBase& builder, StringRef name, ArrayRef<Value*> arguments) {
  const auto types = map_to_vector(arguments, [](const Value* argument) { return argument->getType(); });
  FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      (native_attribute + "." + name).str(),
      FunctionType::get(types.empty() ? builder.getInt1Ty() : types[0], types, false));
  cast<Function>(callee.getCallee())->addFnAttr(native_attribute, name);
  CallInst* const call = builder.CreateCall(callee, arguments);
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  call->addFnAttr(Attribute::WillReturn);
  return call;
}

StringRef native_name(const CallInst& call) { return call.getFnAttr(native_attribute).getValueAsString(); }

}  // namespace weft::compiler
