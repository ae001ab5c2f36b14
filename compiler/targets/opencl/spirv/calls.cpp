#include "compiler/targets/opencl/spirv/calls.hpp"

namespace weft::compiler {
namespace {

/// Mangles a parameter's type as C++ does. The back end reads a pointer's type from it.
std::string mangled(Type* type, Type* pointee = nullptr) {
  if (type->isPointerTy()) return formatv("PU3AS{0}{1}", type->getPointerAddressSpace(), mangled(pointee));
  if (auto* vector = dyn_cast<FixedVectorType>(type))
    return formatv("Dv{0}_{1}", vector->getNumElements(), mangled(vector->getElementType()));
  if (type->isFloatingPointTy()) return type->isHalfTy() ? "Dh" : type->isFloatTy() ? "f" : "d";
  if (type->isIntegerTy()) return type->isIntegerTy(1) ? "b" : type->isIntegerTy(64) ? "l" : "i";
  auto* const opaque = cast<TargetExtType>(type);
  std::string name = "__spirv_" + opaque->getName().rsplit('.').second.str();
  for (const unsigned parameter : opaque->int_params()) name += "_" + utostr(parameter);
  return utostr(name.size()) + name;
}

}  // namespace

CallInst* call_spirv(IRBuilderBase& builder, const Twine& instruction, Type* result, ArrayRef<Value*> arguments,
                     Type* pointee) {
  const std::string name = ("__spirv_" + instruction).str();
  const auto types = map_to_vector(arguments, [](const Value* argument) { return argument->getType(); });
  std::string symbol = "_Z" + utostr(name.size()) + name + (types.empty() ? "v" : "");
  for (Type* type : types) symbol += mangled(type, pointee);
  FunctionCallee callee =
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(symbol, FunctionType::get(result, types, false));
  cast<Function>(callee.getCallee())->setCallingConv(CallingConv::SPIR_FUNC);
  CallInst* const call = builder.CreateCall(callee, arguments);
  call->setCallingConv(CallingConv::SPIR_FUNC);
  return call;
}

Value* read_axis(IRBuilderBase& builder, StringRef variable, Value* axis) {
  return builder.CreateTrunc(call_spirv(builder, "BuiltIn" + variable, builder.getInt64Ty(), {axis}),
                             builder.getInt32Ty());
}

Value* read_setting(Function& function, image::OpenClSetting setting) {
  IRBuilder<> builder(&function.front(), function.front().getFirstNonPHIOrDbgOrAlloca());
  Value* const id = spirv_operand(builder, setting);
  CallInst* const read = call_spirv(builder, "SpecConstant", builder.getInt32Ty(), {id, builder.getInt32(0)});
  for (User* user : callee_of(*read)->users()) {
    auto* const earlier = cast<CallInst>(user);
    if (earlier == read || earlier->getFunction() != &function || earlier->getArgOperand(0) != id) continue;
    read->eraseFromParent();
    return earlier;
  }
  return read;
}

std::vector<image::OpenClSetting> settings_read_by(Module& module) {
  std::set<image::OpenClSetting> settings;
  if (const Function* reader = module.getFunction("_Z20__spirv_SpecConstantii"))
    for (const User* read : reader->users())
      settings.insert(static_cast<image::OpenClSetting>(constant_argument(*cast<CallInst>(read), 0)));
  return {settings.begin(), settings.end()};
}

Value* setting_is_not(IRBuilderBase& builder, image::OpenClSetting setting, std::uint32_t value) {
  return builder.CreateICmpNE(read_setting(*builder.GetInsertBlock()->getParent(), setting), builder.getInt32(value));
}

}  // namespace weft::compiler
