#include "compiler/optimise/approximations.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/math_functions.hpp"

namespace weft::compiler {
namespace {

using namespace PatternMatch;

bool may_approximate(const Value& value) {
  return value.getType()->isFloatTy() && isa<FPMathOperator>(value) && cast<FPMathOperator>(value).hasApproxFunc();
}

StringRef name_of(const Instruction& operation) {
  if (operation.getOpcode() == Instruction::FDiv) return "divide";
  if (match(&operation, m_Sqrt(m_Value()))) return "sqrt";
  const auto* const call = dyn_cast<CallInst>(&operation);
  const std::optional<MathFunction> math = find_math_function(call != nullptr ? callee_name(*call) : "");
  return math && is_contained({"sin", "cos", "exp", "exp2", "log", "log2"}, math->name) ? math->name : "";
}

/// A constant exponent is left to the optimiser, which makes a square a product.
void expand_for_approximation(CallInst& call) {
  const StringRef name = callee_name(call);
  IRBuilder<> builder(&call);
  builder.setFastMathFlags(call.getFastMathFlags());
  const auto apply = [&](Intrinsic::ID function, Value* x) { return builder.CreateUnaryIntrinsic(function, x, &call); };
  if (name == "tanf") {
    Value* const sine = apply(Intrinsic::sin, call.getArgOperand(0));
    replace(call, builder.CreateFDiv(sine, apply(Intrinsic::cos, call.getArgOperand(0))));
  } else if (name == "powf" && !isa<Constant>(call.getArgOperand(1))) {
    replace(call, apply(Intrinsic::exp2,
                        builder.CreateFMul(apply(Intrinsic::log2, call.getArgOperand(0)), call.getArgOperand(1))));
  }
}

}  // namespace

void allow_approximation(Function& function) {
  for (Instruction& operation : instructions(function)) {
    if (!isa<FPMathOperator>(operation) || operation.getType()->isDoubleTy()) continue;
    operation.setHasApproxFunc(true);
    operation.setHasAllowReciprocal(true);
  }
}

void approximate_kernel(Module& module) {
  const SmallVector<CallInst*> markers = calls_of(entry_of(module), Builtin::approximate_kernel);
  if (markers.empty()) return;
  for (CallInst* marker : markers) marker->eraseFromParent();
  for (Function& function : module) {
    allow_approximation(function);
    name_math_calls(function);
    for (CallInst* call : all<CallInst>(function))
      if (may_approximate(*call)) expand_for_approximation(*call);
  }
}

void use_approximations(Function& function, Approximate build) {
  name_math_calls(function);
  for (BinaryOperator* quotient : all<BinaryOperator>(function)) {
    Value* square = nullptr;
    if (!match(quotient, m_FDiv(m_FPOne(), m_Sqrt(m_Value(square)))) || !may_approximate(*quotient)) continue;
    auto* const root = cast<Instruction>(quotient->getOperand(1));
    IRBuilder<> builder(quotient);
    if (Value* estimate = may_approximate(*root) ? build(builder, "rsqrt", square) : nullptr) {
      replace(*quotient, estimate);
      if (root->use_empty()) root->eraseFromParent();
    }
  }
  for (Instruction* operation : all<Instruction>(function)) {
    const StringRef name = may_approximate(*operation) ? name_of(*operation) : "";
    if (name.empty()) continue;
    IRBuilder<> builder(operation);
    const SmallVector<Value*> operands(drop_end(operation->operands(), isa<CallInst>(operation) ? 1 : 0));
    if (Value* estimate = build(builder, name, operands)) replace(*operation, estimate);
  }
}

}  // namespace weft::compiler
