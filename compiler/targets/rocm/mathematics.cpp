#include "compiler/ir/math_functions.hpp"
#include "compiler/ir/optimiser.hpp"
#include "compiler/link/library.hpp"
#include "compiler/targets/rocm/instructions.hpp"

#include <llvm/IR/IntrinsicsAMDGPU.h>

#include <numbers>

namespace weft::compiler {
namespace {

/// Returns the intrinsic that LLVM expands accurately for the whole range, denormals included, if there is one. LLVM
/// has no accurate sine, and no exponential or logarithm of a double.
Intrinsic::ID accurate_intrinsic(const MathFunction& math) {
  if (math.name == "ldexp" || math.name == "scalbn") return Intrinsic::ldexp;
  return StringSwitch<Intrinsic::ID>(math.single ? math.name : "")
      .Case("exp", Intrinsic::exp)
      .Case("exp2", Intrinsic::exp2)
      .Case("exp10", Intrinsic::exp10)
      .Case("log", Intrinsic::log)
      .Case("log2", Intrinsic::log2)
      .Case("log10", Intrinsic::log10)
      .Default(Intrinsic::not_intrinsic);
}

void approximate_trigonometry(CallInst& call) {
  const StringRef name = callee_name(call);
  if ((name != "sinf" && name != "cosf") || !call.getType()->isFloatTy() || !call.hasApproxFunc()) return;
  IRBuilder<> builder(&call);
  // The instructions take an angle in revolutions.
  Value* const revolutions =
      builder.CreateFMul(call.getArgOperand(0), ConstantFP::get(call.getType(), std::numbers::inv_pi / 2));
  replace(call,
          builder.CreateUnaryIntrinsic(name == "sinf" ? Intrinsic::amdgcn_sin : Intrinsic::amdgcn_cos, revolutions));
}

void use_intrinsic(CallInst& call) {
  const std::optional<MathFunction> math = find_math_function(callee_name(call));
  if (!math || accurate_intrinsic(*math) == Intrinsic::not_intrinsic || !callee_of(call)->isDeclaration()) return;
  IRBuilder<> builder(&call);
  replace(call, builder.CreateIntrinsic(call.getType(), accurate_intrinsic(*math), SmallVector<Value*>(call.args()),
                                        call.getFastMathFlags()));
}

}  // namespace

void link_rocm_mathematics(Module& module, Library& library, Optimiser& optimiser) {
  for (Function& function : module) {
    name_math_calls(function);
    for (CallInst* call : all<CallInst>(function)) approximate_trigonometry(*call);
  }
  library.link_c_library(module, optimiser,
                         [](const MathFunction& math) { return accurate_intrinsic(math) != Intrinsic::not_intrinsic; });
  for (Function& function : module)
    for (CallInst* call : all<CallInst>(function)) use_intrinsic(*call);
}

}  // namespace weft::compiler
