#include "compiler/ir/native_calls.hpp"

namespace weft::compiler {
namespace {

constexpr StringLiteral native_attribute = "weft.native";

CallInst* call_named(IRBuilderBase& builder, StringRef name, Type* result, ArrayRef<Value*> arguments) {
  const auto types = map_to_vector(arguments, [](const Value* argument) { return argument->getType(); });
  FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      (native_attribute + "." + name).str(), FunctionType::get(result, types, false));
  cast<Function>(callee.getCallee())->addFnAttr(native_attribute, name);
  CallInst* const call = builder.CreateCall(callee, arguments);
  call->setDoesNotThrow();
  call->addFnAttr(Attribute::WillReturn);
  return call;
}

}  // namespace

Value* call_native(IRBuilderBase& builder, StringRef name, ArrayRef<Value*> arguments) {
  CallInst* const call =
      call_named(builder, name, arguments.empty() ? builder.getInt1Ty() : arguments[0]->getType(), arguments);
  call->setDoesNotAccessMemory();
  return call;
}

CallInst* call_native_in_order(IRBuilderBase& builder, StringRef name, Type* result, ArrayRef<Value*> arguments,
                               bool only_reads) {
  CallInst* const call = call_named(builder, name, result, arguments);
  only_reads ? call->setOnlyReadsMemory() : call->setConvergent();
  return call;
}

StringRef native_name(const CallInst& call) { return call.getFnAttr(native_attribute).getValueAsString(); }

}  // namespace weft::compiler
