#include "compiler/legalise/exact_arithmetic.hpp"

#include "compiler/ir/math_functions.hpp"

#include <weft/contract/target.hpp>

namespace weft::compiler {
namespace {

using namespace PatternMatch;
using weft::detail::feature_bit;

constexpr std::uint64_t exact_fma = feature_bit(feature::exact_fma);

bool is_multiply_add(const Instruction& operation) { return match(&operation, m_Intrinsic<Intrinsic::fma>()); }

/// The feature that a quotient or a square root needs, if it is one that must be correctly rounded.
std::uint64_t wanted_division(const Instruction& operation) {
  if (operation.getOpcode() != Instruction::FDiv && !match(&operation, m_Sqrt(m_Value()))) return 0;
  // Vulkan's 2.5 ULP are enough for most of the library and for -ffast-math. A double's may be far more.
  if (operation.getType()->isDoubleTy()) return feature_bit(feature::exact_double_division);
  const bool is_loose = operation.hasApproxFunc() || cast<FPMathOperator>(operation).getFPAccuracy() >= 2.5F;
  return is_loose ? 0 : feature_bit(feature::exact_division);
}

/// Replaces the operation with a call of the device library. `name` is that of the function for doubles.
void call_instead(Instruction& operation, const Twine& name, ArrayRef<Value*> operands) {
  Type* const real = operation.getType();
  const FunctionCallee callee = operation.getModule()->getOrInsertFunction(
      (name + (real->isFloatTy() ? "f" : "")).str(),
      FunctionType::get(real, SmallVector<Type*>(operands.size(), real), false));
  replace(operation, IRBuilder<>(&operation).CreateCall(callee, operands));
}

/// Fuses each `a / sqrt(x)` into one library call, in which one estimate and one range test serve both operations.
void refine_divisions_by_roots(Function& function, std::uint64_t features) {
  const auto is_refined = [&](const Instruction* operation) {
    return (wanted_division(*operation) & ~features) == feature_bit(feature::exact_division);
  };
  for (BinaryOperator* quotient : all<BinaryOperator>(function)) {
    Value *dividend = nullptr, *square = nullptr;
    if (!match(quotient, m_FDiv(m_Value(dividend), m_OneUse(m_Sqrt(m_Value(square)))))) continue;
    auto* const root = cast<Instruction>(quotient->getOperand(1));
    // A root from outside a loop is best left there.
    if (!is_refined(quotient) || !is_refined(root) || root->getParent() != quotient->getParent()) continue;
    call_instead(*quotient, "refined_divide_by_root", {dividend, square});
    root->eraseFromParent();
  }
}

}  // namespace

std::uint64_t wanted_arithmetic(Module& module) {
  std::uint64_t wanted = 0;
  for (Function& function : module)
    for (const Instruction& operation : instructions(function))
      wanted |= is_multiply_add(operation) ? exact_fma : wanted_division(operation);
  return wanted;
}

void round_divisions_exactly(Function& function, const image::Variant& variant) {
  const std::uint64_t features = variant.features;
  const bool refines = (features & exact_fma) != 0;
  if (refines) refine_divisions_by_roots(function, features);
  const StringRef prefix = refines ? "refined_" : "soft_";
  for (Instruction* operation : all<Instruction>(function)) {
    if ((wanted_division(*operation) & ~features) == 0) continue;
    if (isa<CallInst>(operation)) {
      call_instead(*operation, prefix + "sqrt", operation->getOperand(0));
    } else {
      call_instead(*operation, prefix + "divide", {operation->getOperand(0), operation->getOperand(1)});
    }
  }
}

void emulate_multiply_adds(Function& function, const image::Variant& variant) {
  const std::uint64_t features = variant.features;
  if ((features & exact_fma) != 0) return;
  for (CallInst* call : all<CallInst>(function)) {
    if (!is_multiply_add(*call)) continue;
    const SmallVector<Value*> operands(call->args());
    IRBuilder<> builder(call);
    switch (fusion_of(*call)) {
      case Fusion::exact: call_instead(*call, "soft_fma", operands); break;
      case Fusion::nearly_exact: call_instead(*call, "compensated_fma", operands); break;
      case Fusion::optional:
        replace(*call, builder.CreateFAdd(builder.CreateFMul(operands[0], operands[1]), operands[2]));
        break;
    }
  }
}

}  // namespace weft::compiler
