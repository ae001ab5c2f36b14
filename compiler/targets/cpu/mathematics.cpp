#include "compiler/targets/cpu/mathematics.hpp"

#include "compiler/ir/math_functions.hpp"
#include "compiler/legalise/types.hpp"
#include "compiler/targets/cpu/instruction_set.hpp"

namespace weft::compiler {
namespace {

/// Baseline x86-64 cannot fuse a multiply with an add, and LLVM would call the host's C library for each lane. This
/// computes each `float` fma in `double`, where the product is exact. That rounds twice, so it is only for the
/// mathematics library, which wants the product's low bits and not the last one of the sum.
void widen_fused_operations(Function& library_function) {
  DenseMap<Value*, Value*> unrounded;
  for (IntrinsicInst* call : all<IntrinsicInst>(library_function)) {
    if (call->getIntrinsicID() != Intrinsic::fma || !call->getType()->isFloatTy()) continue;
    IRBuilder<> builder(call);
    // An intermediate result of a polynomial stays in `double`. A value with several uses is rounded, so that all uses
    // see the same number.
    const auto wide = map_to_vector(call->args(), [&](Value* operand) {
      Value* const exact = operand->hasOneUse() ? unrounded.lookup(operand) : nullptr;
      return exact != nullptr ? exact : builder.CreateFPExt(operand, builder.getDoubleTy());
    });
    Value* const sum = builder.CreateFAdd(builder.CreateFMul(wide[0], wide[1]), wide[2]);
    Value* const result = builder.CreateFPTrunc(sum, call->getType());
    unrounded[result] = sum;
    replace(*call, result);
  }
}

}  // namespace

void lower_bfloats(Function& function, Optimiser& optimiser) {
  const auto is_bfloat = [](const Value* value) { return value->getType()->getScalarType()->isBFloatTy(); };
  if (none_of(instructions(function),
              [&](const Instruction& each) { return any_of(each.operand_values(), is_bfloat); }))
    return;
  optimiser.run(function, "scalarizer<load-store>");
  expand_intrinsics(function);
  flatten_aggregates(function);
  widen_small_floats(function, true);
}

void link_cpu_mathematics(Module& module, const image::Variant& variant, const ThreadLayout& layout, Library& library,
                          Optimiser& optimiser) {
  const bool is_vectorised = layout.width > 1, has_fma = instruction_set_of(variant).fma;
  // The library needs a fused multiply-add. Imitating one beats calling the host only in `float`, and not for pow.
  const auto is_left_to_host = [&](const MathFunction& math) {
    return !is_vectorised || (!has_fma && (!math.single || math.name == "pow"));
  };
  library.link_c_library(module, optimiser, is_left_to_host, [&](Function& function) {
    if (is_vectorised && !has_fma) widen_fused_operations(function);
  });
  for (Function& function : module) {
    const std::optional<MathFunction> math = find_math_function(function.getName());
    const bool maps_values =
        function.isDeclaration() ? math && !math->parameters.contains('*') : !function.getReturnType()->isVoidTy();
    if (!maps_values) continue;
    function.setDoesNotAccessMemory();
    function.setDoesNotThrow();
    function.setWillReturn();
  }
}

}  // namespace weft::compiler
