#include "compiler/passes/math_functions.hpp"
#include "compiler/targets/cuda/instructions.hpp"

#include <llvm/IR/IntrinsicsNVPTX.h>

#include <numbers>

namespace weft::compiler {
namespace {

Value* real(IRBuilderBase& builder, double value) { return ConstantFP::get(builder.getFloatTy(), value); }

/// Within 2 ULP over the whole range.
Value* exp2(IRBuilderBase& builder, Value* x) { return builder.CreateUnaryIntrinsic(Intrinsic::nvvm_ex2_approx, x); }

/// 2^(x log2 e), corrected by what rounding that product loses.
Value* exp(IRBuilderBase& builder, Value* x) {
  constexpr auto log2e_high = static_cast<float>(std::numbers::log2e);
  Value* const product = builder.CreateFMul(x, real(builder, log2e_high));
  Value* lost = builder.CreateFMA(x, real(builder, log2e_high), builder.CreateFNeg(product));
  lost = builder.CreateFMA(x, real(builder, std::numbers::log2e - log2e_high), lost);
  // Past the ends of the range the loss is large or NaN, and must not spoil a zero or an infinity.
  lost = builder.CreateMaxNum(lost, real(builder, -0.5));
  Value* const power = exp2(builder, product);
  Value* const corrected = builder.CreateFMA(builder.CreateFMul(lost, real(builder, std::numbers::ln2)), power, power);
  return builder.CreateSelect(builder.CreateFCmpOLT(product, real(builder, 128)), corrected, power);
}

Value* approximation(IRBuilderBase& builder, StringRef name, CallInst& call) {
  Value* const x = call.getArgOperand(0);
  const auto log2 = [&] { return builder.CreateIntrinsic(Intrinsic::nvvm_lg2_approx_f, {x}); };
  if (name == "sinf") return builder.CreateIntrinsic(Intrinsic::nvvm_sin_approx_f, {x});
  if (name == "cosf") return builder.CreateIntrinsic(Intrinsic::nvvm_cos_approx_f, {x});
  if (name == "expf") return exp2(builder, builder.CreateFMul(x, real(builder, std::numbers::log2e)));
  if (name == "log2f") return log2();
  if (name == "logf") return builder.CreateFMul(log2(), real(builder, std::numbers::ln2));
  return nullptr;
}

void use_special_functions(Function& function) {
  for (CallInst* call : all<CallInst>(function)) {
    const StringRef name = callee_name(*call);
    if (!call->getType()->isFloatTy() || !find_math_function(name)) continue;
    IRBuilder<> builder(call);
    Value* value = call->hasApproxFunc() ? approximation(builder, name, *call) : nullptr;
    if (value == nullptr && name == "exp2f") value = exp2(builder, call->getArgOperand(0));
    if (value == nullptr && name == "expf") value = exp(builder, call->getArgOperand(0));
    if (value != nullptr) replace(*call, value);
  }
}

/// The library is written for OpenCL, whose division may be off by 2.5 ULP, and marks it so.
void relax_library_divisions(Function& function) {
  for (BinaryOperator* division : all<BinaryOperator>(function)) {
    if (division->getOpcode() != Instruction::FDiv || !division->getType()->isFloatTy() ||
        cast<FPMathOperator>(division)->getFPAccuracy() < 2.5F)
      continue;
    IRBuilder<> builder(division);
    replace(*division,
            builder.CreateIntrinsic(Intrinsic::nvvm_div_full, {division->getOperand(0), division->getOperand(1)}));
  }
}

}  // namespace

void link_mathematics(Module& module, Library& library, Optimiser& optimiser) {
  for (Function& function : module) {
    name_math_calls(function);
    use_special_functions(function);
  }
  library.link_c_library(module, optimiser);
  for (Function& function : module) relax_library_divisions(function);
}

}  // namespace weft::compiler
