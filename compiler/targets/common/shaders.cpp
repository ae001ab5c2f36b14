#include "compiler/targets/common/shaders.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/native_calls.hpp"
#include "compiler/legalise/exact_arithmetic.hpp"
#include "compiler/legalise/pipeline.hpp"
#include "compiler/optimise/approximations.hpp"
#include "compiler/optimise/unroll.hpp"

namespace weft::compiler {

void unflatten_local_ids(Function& entry, const image::Variant& variant) {
  const std::array<std::uint32_t, 3>& fixed = variant.fixed_group_size;
  for (CallInst* call : calls_of(entry, Builtin::local_id)) {
    IRBuilder<> builder(call);
    const auto size = [&](unsigned axis) -> Value* {
      if (fixed[axis] != 0) return builder.getInt32(fixed[axis]);
      return emit(builder, Builtin::group_size, {builder.getInt32(axis)});
    };
    replace(*call, select_axis(builder, *call, [&](unsigned axis) {
      Value* index = emit(builder, Builtin::local_id, {builder.getInt32(0)});
      for (unsigned lower = 0; lower < axis; ++lower) index = builder.CreateUDiv(index, size(lower));
      const bool is_last =
          std::all_of(fixed.begin() + axis + 1, fixed.end(), [](std::uint32_t higher) { return higher == 1; });
      return is_last ? index : builder.CreateURem(index, size(axis));
    }));
  }
}

void use_shader_approximations(Function& function) {
  use_approximations(function, [](IRBuilderBase& builder, StringRef name, ArrayRef<Value*> operands) {
    // A shader's plain division and square root are approximations already.
    return name == "divide" || name == "sqrt" ? nullptr : call_native(builder, name, operands);
  });
}

Pipeline partial_unrolling() {
  return {
      llvm_function_passes({"loop-simplify,lcssa"}),
      function_pass<choose_unrolling>,
      llvm_function_passes({"loop-unroll", combine, tidy_branches}),
  };
}

Pipeline exact_rounding() {
  return {
      function_pass<round_divisions_exactly>,
      function_pass<emulate_multiply_adds>,
      kernel_pass<link_c_library>,
      // Joins the tests of a quotient into one branch.
      llvm_function_passes({"simplifycfg<no-speculate-blocks;bonus-inst-threshold=4>,early-cse"}),
  };
}

}  // namespace weft::compiler
