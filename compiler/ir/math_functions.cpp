#include "compiler/ir/math_functions.hpp"

#include "compiler/ir/facts.hpp"
#include "compiler/ir/long_double.hpp"
#include "compiler/ir/native_calls.hpp"
#include "compiler/ir/profile.hpp"

#include <llvm/IR/MDBuilder.h>

#include <cmath>
#include <cstdio>

namespace weft::compiler {
namespace {

constexpr float nearly_exact_ulp = 1, optional_ulp = 2;

std::optional<StringRef> parameters_of(StringRef name) {
  return StringSwitch<std::optional<StringRef>>(name)
      .Cases({"sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh"}, "x")
      .Cases({"exp", "exp2", "exp10", "expm1", "log", "log2", "log10", "log1p", "logb", "ilogb"}, "x")
      .Cases({"cbrt", "erf", "erfc", "lgamma", "tgamma"}, "x")
      .Cases({"atan2", "pow", "hypot", "fmod", "remainder", "fdim", "nextafter"}, "xx")
      .Cases({"ldexp", "scalbn"}, "xi")
      .Case("frexp", "x*i")
      .Case("modf", "x*x")
      .Case("remquo", "xx*i")
      .Default(std::nullopt);
}

/// Returns the type in which a C function computes `type`. The C library has nothing narrower than float.
Type* computed_type(Type* type) { return type->is16bitFPTy() ? Type::getFloatTy(type->getContext()) : type; }

StringRef suffix_of(const Type* type) {
  if (is_long_double(type)) return type->isFP128Ty() ? "f128" : "l";
  return type->isFloatTy() ? "f" : "";
}

Value* call_c_function(IRBuilderBase& builder, StringRef name, Type* result, SmallVector<Value*> arguments) {
  for (Value*& argument : arguments) argument = builder.CreateFPExt(argument, computed_type(argument->getType()));
  const auto types = map_to_vector(arguments, [](const Value* argument) { return argument->getType(); });
  const std::string symbol = (name + suffix_of(types[0])).str();
  const FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      symbol, FunctionType::get(computed_type(result), types, false));
  return builder.CreateFPTrunc(builder.CreateCall(callee, arguments), result);
}

/// Lowers an intrinsic that returns two values to a C function that returns the second through a pointer.
Value* call_with_output(IRBuilderBase& builder, StringRef name, CallInst& call) {
  Function& function = *call.getFunction();
  Type* const second = computed_type(call.getType()->getStructElementType(1));
  Value* const output = IRBuilder<>(&function.front().front()).CreateAlloca(second);
  Value* const x = call.getArgOperand(0);
  Value* pair = builder.CreateInsertValue(PoisonValue::get(call.getType()),
                                          call_c_function(builder, name, x->getType(), {x, output}), 0);
  Value* const other = builder.CreateLoad(second, output);
  return builder.CreateInsertValue(pair, builder.CreateFPTrunc(other, call.getType()->getStructElementType(1)), 1);
}

Value* by_c_name(IRBuilderBase& builder, IntrinsicInst& call) {
  if (call.arg_size() == 0 || !call.getArgOperand(0)->getType()->isFloatingPointTy()) return nullptr;
  const StringRef name = Intrinsic::getBaseName(call.getIntrinsicID()).drop_front(std::strlen("llvm."));
  Value* const x = call.getArgOperand(0);
  if (name == "frexp" || name == "modf") return call_with_output(builder, name, call);
  if (name == "sincos") {
    Value* const pair = builder.CreateInsertValue(PoisonValue::get(call.getType()),
                                                  call_c_function(builder, "sin", x->getType(), {x}), 0);
    return builder.CreateInsertValue(pair, call_c_function(builder, "cos", x->getType(), {x}), 1);
  }
  if (name == "powi")
    return call_c_function(builder, "pow", x->getType(),
                           {x, builder.CreateSIToFP(call.getArgOperand(1), computed_type(x->getType()))});
  if (is_contained({"lround", "llround", "lrint", "llrint"}, name)) {
    Value* const whole =
        builder.CreateUnaryIntrinsic(name.ends_with("round") ? Intrinsic::round : Intrinsic::roundeven, x);
    return builder.CreateFreeze(builder.CreateFPToSI(whole, call.getType()));
  }
  return parameters_of(name) ? call_c_function(builder, name, call.getType(), SmallVector<Value*>(call.args()))
                             : nullptr;
}

std::optional<long double> evaluate(StringRef name, long double x) {
  if (name == "logl" || name.starts_with("llvm.log.")) return std::log(x);
  if (name == "log2l" || name.starts_with("llvm.log2.")) return std::log2(x);
  if (name == "expl" || name.starts_with("llvm.exp.")) return std::exp(x);
  if (name == "sqrtl" || name.starts_with("llvm.sqrt.")) return std::sqrt(x);
  return std::nullopt;
}

/// Returns `wide` as a float or a double if that is known to be exact, and otherwise null.
Value* narrowed(Value* wide) {
  if (auto* widening = dyn_cast<FPExtInst>(wide)) return widening->getOperand(0);
  if (wide->getType()->isDoubleTy()) return wide;
  const auto* const constant = dyn_cast<ConstantFP>(wide);
  for (Type* type : {Type::getFloatTy(wide->getContext()), Type::getDoubleTy(wide->getContext())}) {
    if (constant == nullptr) break;
    APFloat value = constant->getValue();
    bool is_inexact = false;
    value.convert(type->getFltSemantics(), RoundingMode::NearestTiesToEven, &is_inexact);
    if (!is_inexact) return ConstantFP::get(type, value);
  }
  return nullptr;
}

/// Rewrites `nexttoward` as `nextafter`, from which it differs only in taking its direction as a `long double`.
void narrow_nexttoward(CallInst& call) {
  Value *const x = call.getArgOperand(0), *const goal = narrowed(call.getArgOperand(1));
  if (goal == nullptr) return;
  IRBuilder<> builder(&call);
  Type* const common = x->getType()->isDoubleTy() ? x->getType() : goal->getType();
  Value *const from = builder.CreateFPExt(x, common), *const to = builder.CreateFPExt(goal, common);
  Value* direction = builder.CreateFPTrunc(to, x->getType());
  for (const bool down : {false, true})
    direction = builder.CreateSelect(builder.CreateFCmp(down ? CmpInst::FCMP_OLT : CmpInst::FCMP_OGT, to, from),
                                     ConstantFP::getInfinity(x->getType(), down), direction);
  replace(call, call_c_function(builder, "nextafter", x->getType(), {x, direction}));
}

Value* lower_estimate(CallInst& call, StringRef name) {
  IRBuilder<> builder(&call);
  const Estimates estimates = load_facts<Profile>(*call.getModule()).estimates;
  if (name == nvidia_estimates_query)
    return estimates == Estimates::by_device ? call_native(builder, name, {})
                                             : builder.getInt1(estimates == Estimates::nvidia);
  name.consume_front("approximate_");
  // The library makes the other estimates only after that query, so other targets need no instructions for them.
  if (name != "rsqrt" && estimates == Estimates::loose) return PoisonValue::get(call.getType());
  return call_native(builder, name, call.getArgOperand(0));
}

}  // namespace

std::optional<MathFunction> find_math_function(StringRef symbol) {
  if (const std::optional<StringRef> parameters = parameters_of(symbol))
    return MathFunction{symbol, *parameters, false};
  if (!symbol.consume_back("f")) return std::nullopt;
  if (const std::optional<StringRef> parameters = parameters_of(symbol)) return MathFunction{symbol, *parameters, true};
  return std::nullopt;
}

void name_math_calls(Function& function) {
  for (Instruction* instruction : all<Instruction>(function)) {
    IRBuilder<> builder(instruction);
    if (isa<FPMathOperator>(instruction)) builder.setFastMathFlags(instruction->getFastMathFlags());
    if (instruction->getOpcode() == Instruction::FRem) {
      replace(*instruction,
              call_c_function(builder, "fmod", instruction->getType(), SmallVector<Value*>(instruction->operands())));
    } else if (auto* call = dyn_cast<IntrinsicInst>(instruction)) {
      if (Value* value = by_c_name(builder, *call)) replace(*call, value);
    }
  }
}

Fusion fusion_of(const CallInst& multiply_add) {
  const float ulp = cast<FPMathOperator>(multiply_add).getFPAccuracy();
  return ulp >= optional_ulp ? Fusion::optional : ulp >= nearly_exact_ulp ? Fusion::nearly_exact : Fusion::exact;
}

void lower_library_operations(Function& function) {
  for (CallInst* call : all<CallInst>(function)) {
    StringRef name = callee_name(*call);
    if (call->getType()->isFloatTy()) name.consume_back("f");
    if (name.starts_with("approximate_") || name == nvidia_estimates_query) {
      replace(*call, lower_estimate(*call, name));
      continue;
    }
    const float ulp = StringSwitch<float>(name)
                          .Case("nearly_exact_fma", nearly_exact_ulp)
                          .Case("optional_fma", optional_ulp)
                          .Case("loose_divide", 2.5F)
                          .Case("loose_sqrt", 3)
                          .Default(0);
    if (ulp == 0) continue;
    IRBuilder<> builder(call, MDBuilder(function.getContext()).createFPMath(ulp));
    const SmallVector<Value*> operands(call->args());
    replace(*call, name == "loose_divide"
                       ? builder.CreateFDiv(operands[0], operands[1])
                       : builder.CreateIntrinsic(name == "loose_sqrt" ? Intrinsic::sqrt : Intrinsic::fma,
                                                 call->getType(), operands));
  }
}

void fold_long_double_calls(Function& function) {
  for (CallInst* call : all<CallInst>(function)) {
    if (is_contained({"nexttoward", "nexttowardf"}, callee_name(*call))) {
      narrow_nexttoward(*call);
      continue;
    }
    const auto* argument = call->arg_size() == 1 ? dyn_cast<ConstantFP>(call->getArgOperand(0)) : nullptr;
    if (argument == nullptr || call->getType()->getPrimitiveSizeInBits() <= 64) continue;
    // Hexadecimal text carries the value between the target's format and this machine's.
    char text[64];
    argument->getValue().convertToHexString(text, 0, false, RoundingMode::NearestTiesToEven);
    const std::optional<long double> result = evaluate(callee_name(*call), std::strtold(text, nullptr));
    if (!result) continue;
    std::snprintf(text, sizeof text, "%La", *result);
    replace(*call, ConstantFP::get(call->getType(), text));
  }
  // What has not folded will run in software, and sets no errno there.
  recognise_long_double_calls(function);
}

}  // namespace weft::compiler
