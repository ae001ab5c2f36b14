#include "compiler/ir/long_double.hpp"

#include "compiler/ir/math_functions.hpp"

namespace weft::compiler {
namespace {

Value* as_intrinsic(IRBuilderBase& builder, CallInst& call, StringRef name) {
  const SmallVector<Value*> arguments(call.args());
  if (name == "nan") return ConstantFP::getQNaN(call.getType());
  if (name == "sincos") {
    builder.CreateStore(builder.CreateUnaryIntrinsic(Intrinsic::sin, arguments[0]), arguments[1]);
    return builder.CreateStore(builder.CreateUnaryIntrinsic(Intrinsic::cos, arguments[0]), arguments[2]);
  }
  if (name == "fmin" || name == "fmax") {
    name = name == "fmin" ? "minnum" : "maxnum";
  } else if (!is_contained({"sqrt", "fabs", "fma", "copysign", "floor", "ceil", "trunc", "round", "roundeven", "rint",
                            "nearbyint", "lround", "llround", "lrint", "llrint"},
                           name)) {
    return nullptr;
  }
  return builder.CreateIntrinsic(call.getType(), Intrinsic::lookupIntrinsicID(("llvm." + name).str()), arguments,
                                 isa<FPMathOperator>(call) ? &call : nullptr);
}

}  // namespace

StringRef long_double_function(const CallInst& call) {
  const Function* const callee = callee_of(call);
  if (callee == nullptr || !callee->isDeclaration() || callee->isIntrinsic() || call.arg_empty() ||
      (!is_long_double(call.getType()) && !is_long_double(call.getArgOperand(0)->getType())))
    return "";
  StringRef name = callee_name(call);
  return name.consume_back("l") || name.consume_back("f128") || name.consume_back("q") ? name : "";
}

void recognise_long_double_calls(Function& function) {
  for (CallInst* call : all<CallInst>(function)) {
    const StringRef name = long_double_function(*call);
    if (name.empty()) continue;
    IRBuilder<> builder(call);
    if (Value* value = as_intrinsic(builder, *call, name)) {
      replace(*call, value);
    } else if (const std::optional<MathFunction> math = find_math_function(name)) {
      Function& callee = *callee_of(*call);
      callee.setMemoryEffects(math->parameters.contains('*') ? MemoryEffects::argMemOnly(ModRefInfo::Mod)
                                                             : MemoryEffects::none());
      callee.setNotConvergent();
      callee.setWillReturn();
      call->removeFnAttr(Attribute::Memory);
    }
  }
}

}  // namespace weft::compiler
