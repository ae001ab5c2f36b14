#include "compiler/ir/math_functions.hpp"
#include "compiler/ir/optimiser.hpp"
#include "compiler/link/library.hpp"
#include "compiler/optimise/approximations.hpp"
#include "compiler/targets/cuda/instructions.hpp"

#include <llvm/IR/IntrinsicsNVPTX.h>

#include <numbers>

namespace weft::compiler {
namespace {

Value* real(IRBuilderBase& builder, double value) { return ConstantFP::get(builder.getFloatTy(), value); }

/// Computes 2^x with the special-function unit, within 2 ULP over the whole range.
Value* exp2(IRBuilderBase& builder, Value* x) { return builder.CreateUnaryIntrinsic(Intrinsic::nvvm_ex2_approx, x); }

/// Computes e^x as 2^n * 2^(x log2 e - n), where n is the nearest integer that a float's exponent can hold. The second
/// factor carries overflow, underflow and NaN.
Value* exp(IRBuilderBase& builder, Value* x) {
  constexpr auto log2e_high = static_cast<float>(std::numbers::log2e);
  // Adding this rounds to an integer, and leaves it in the low bits with the exponent's bias.
  constexpr double rounder = 0x1.8p23 + 127;
  Value* rounded = builder.CreateFMA(x, real(builder, log2e_high), real(builder, rounder));
  rounded =
      builder.CreateMinNum(builder.CreateMaxNum(rounded, real(builder, rounder - 126)), real(builder, rounder + 127));
  Value* rest = builder.CreateFMA(x, real(builder, log2e_high), builder.CreateFSub(real(builder, rounder), rounded));
  rest = builder.CreateFMA(x, real(builder, std::numbers::log2e - log2e_high), rest);
  Value* const scale = builder.CreateShl(builder.CreateBitCast(rounded, builder.getInt32Ty()), 23);
  return builder.CreateFMul(builder.CreateUnaryIntrinsic(Intrinsic::nvvm_ex2_approx_ftz, rest),
                            builder.CreateBitCast(scale, builder.getFloatTy()));
}

Value* approximation(IRBuilderBase& builder, StringRef name, ArrayRef<Value*> operands) {
  using namespace Intrinsic;
  if (name == "exp" || name == "exp2") {
    Value* const x = operands[0];
    return builder.CreateUnaryIntrinsic(nvvm_ex2_approx_ftz,
                                        name == "exp" ? builder.CreateFMul(x, real(builder, std::numbers::log2e)) : x);
  }
  const ID instruction = StringSwitch<ID>(name)
                             .Case("sin", nvvm_sin_approx_ftz_f)
                             .Case("cos", nvvm_cos_approx_ftz_f)
                             .Case("sqrt", nvvm_sqrt_approx_ftz_f)
                             .Case("rsqrt", nvvm_rsqrt_approx_ftz_f)
                             .Case("divide", nvvm_div_approx_ftz_f)
                             .Default(nvvm_lg2_approx_ftz_f);
  Value* const result = builder.CreateIntrinsic(instruction, operands);
  return name == "log" ? builder.CreateFMul(result, real(builder, std::numbers::ln2)) : result;
}

void use_special_functions(Function& function) {
  for (CallInst* call : all<CallInst>(function)) {
    const StringRef name = callee_name(*call);
    if (!call->getType()->isFloatTy()) continue;
    IRBuilder<> builder(call);
    if (name == "moderate_exp2f") replace(*call, approximation(builder, "exp2", call->getArgOperand(0)));
    if (name == "exp2f" || name == "expf")
      replace(*call, (name == "expf" ? exp : exp2)(builder, call->getArgOperand(0)));
  }
}

/// Multiplies by the unit's reciprocal, where the device library needs only an estimate of a quotient. That of a double
/// has 20 bits, and the library refines it threefold.
void estimate_loose_divisions(Function& function) {
  for (BinaryOperator* division : all<BinaryOperator>(function)) {
    if (division->getOpcode() != Instruction::FDiv || cast<FPMathOperator>(division)->getFPAccuracy() < 2.5F) continue;
    IRBuilder<> builder(division);
    const Intrinsic::ID reciprocal =
        division->getType()->isFloatTy() ? Intrinsic::nvvm_rcp_approx_ftz_f : Intrinsic::nvvm_rcp_approx_ftz_d;
    replace(*division, builder.CreateFMul(division->getOperand(0),
                                          builder.CreateIntrinsic(reciprocal, {division->getOperand(1)})));
  }
}

}  // namespace

void link_cuda_mathematics(Module& module, Library& library, Optimiser& optimiser) {
  for (Function& function : module) {
    use_approximations(function, approximation);
    use_special_functions(function);
  }
  library.link_c_library(module, optimiser, {}, [](Function& function) {
    use_special_functions(function);
    estimate_loose_divisions(function);
  });
}

}  // namespace weft::compiler
