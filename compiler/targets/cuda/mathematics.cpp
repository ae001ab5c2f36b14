#include "compiler/ir/math_functions.hpp"
#include "compiler/ir/native_calls.hpp"
#include "compiler/ir/optimiser.hpp"
#include "compiler/legalise/rounding.hpp"
#include "compiler/link/library.hpp"
#include "compiler/optimise/approximations.hpp"
#include "compiler/targets/cuda/instructions.hpp"

#include <llvm/IR/IntrinsicsNVPTX.h>

#include <numbers>

namespace weft::compiler {
namespace {

Value* real(IRBuilderBase& builder, double value) { return ConstantFP::get(builder.getFloatTy(), value); }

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
    IRBuilder<> builder(call);
    if (const StringRef name = native_name(*call); !name.empty())
      replace(*call, approximation(builder, name, call->getArgOperand(0)));
  }
}

/// LLVM's own expansion takes twice as long.
void expand_rounds(Function& function) {
  for (IntrinsicInst* call : all<IntrinsicInst>(function)) {
    IRBuilder<> builder(call);
    if (call->getIntrinsicID() == Intrinsic::round && !call->getType()->getScalarType()->is16bitFPTy())
      replace(*call, round_by_truncating(builder, call->getArgOperand(0)));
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
    expand_rounds(function);
  }
  library.link_c_library(module, optimiser, {}, [](Function& function) {
    use_special_functions(function);
    estimate_loose_divisions(function);
  });
}

}  // namespace weft::compiler
