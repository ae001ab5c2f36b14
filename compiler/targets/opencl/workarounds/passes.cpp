#include "compiler/targets/opencl/workarounds/passes.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/targets/common/workarounds.hpp"

namespace weft::compiler {
namespace {

using namespace PatternMatch;

Value* without_casts(Value* value) {
  while (isa<TruncInst, ZExtInst, SExtInst>(value)) value = cast<User>(value)->getOperand(0);
  return value;
}

/// A sum of short products becomes a dot-product instruction. That has only 32 bits, even if the sum has
/// 64, and it reads whole bytes or halves of a word for signed fields that lie anywhere in it.
Use* dot_product_term(Instruction& instruction) {
  if (instruction.getOpcode() != Instruction::Mul || match(instruction.getOperand(1), m_Power2())) return nullptr;
  const auto is_short_factor = [&](const Value* factor) { return is_short(factor, instruction.getDataLayout()); };
  // Unrolling may show the driver that the other factor is short too.
  const auto is_short_data = [&](Value* factor) {
    return !isa<Constant>(factor) && !builtin_of(*without_casts(factor)) && is_short_factor(factor);
  };
  if (!all_of(instruction.operands(), is_short_factor) && none_of(instruction.operands(), is_short_data))
    return nullptr;

  const auto is_signed_field = [](Value* factor) {
    return match(without_casts(factor), m_AShr(m_Value(), m_Value())) &&
           !match(without_casts(factor), m_AShr(m_Shl(m_ZExt(m_Load(m_Value())), m_Value()), m_Value()));
  };
  const auto sums = [](Value* value) {
    SmallVector<Value*> users;
    for (User* user : value->users())
      if (isa<PHINode, SelectInst, ZExtInst, SExtInst>(user) || match(user, m_Add(m_Value(), m_Value())) ||
          match(user, m_Sub(m_Value(), m_Value())) || match(user, m_Or(m_Value(), m_Value())))
        users.push_back(user);
    return users;
  };
  const auto is_long_sum = [](const Value* value) {
    return value->getType()->isIntegerTy(64) && isa<BinaryOperator>(value);
  };
  return any_of(instruction.operands(), is_signed_field) || reaches(&instruction, sums, is_long_sum)
             ? &instruction.getOperandUse(isa<Constant>(instruction.getOperand(1)) ? 1 : 0)
             : nullptr;
}

/// PoCL 7.1 may put such a shift in one vector with an unrelated operation. It then gets the shift wrong, because the
/// other lane's operand is too large for a shift.
Use* long_arithmetic_shift(Instruction& instruction) {
  const bool matches =
      instruction.getType()->isIntegerTy(64) && match(&instruction, m_AShr(m_Value(), m_ConstantInt()));
  return matches ? &instruction.getOperandUse(1) : nullptr;
}

void hide_opencl_patterns(Function& function) {
  hide_patterns(function, {short_negation, dot_product_term, long_arithmetic_shift});
}

/// A comparison that is merged from several blocks is repeated in each, and one copy may then take the result
/// of another that was skipped.
void hide_repeated_comparisons(Function& function) {
  const auto is_merged = [](const Use& use) { return isa<PHINode>(use.getUser()); };
  for (CmpInst* comparison : all<CmpInst>(function)) {
    if (count_if(comparison->uses(), is_merged) < 2) continue;
    Value* const zero = opaque_zero(function);
    IRBuilder<> builder(comparison->getNextNode());
    comparison->replaceUsesWithIf(builder.CreateXor(comparison, builder.CreateIsNotNull(zero)), is_merged);
  }
}

/// Hides integer-to-float-to-integer round trips, which rusticl folds away although the first conversion rounds.
void hide_round_trips(Function& function) {
  for (CastInst* back : all<CastInst>(function)) {
    if (!isa<FPToUIInst, FPToSIInst>(back) || !isa<UIToFPInst, SIToFPInst>(back->getOperand(0))) continue;
    Value* const zero = opaque_zero(function);
    IRBuilder<> builder(back);
    back->setOperand(0, builder.CreateFAdd(back->getOperand(0), builder.CreateUIToFP(zero, back->getSrcTy())));
  }
}

/// NVIDIA's OpenCL ends in ptxas, and so needs `vary_skipped_exits`.
void vary_opencl_loop_exits(Function& function) {
  vary_skipped_exits(function, [&](IRBuilderBase& builder) {
    Value* const zero = opaque_zero(function);
    Value* place = emit(builder, Builtin::local_id, {builder.getInt32(0)});
    for (const unsigned axis : {1, 2})
      place = builder.CreateOr(place, emit(builder, Builtin::local_id, {builder.getInt32(axis)}));
    return builder.CreateAnd(place, zero);
  });
}

}  // namespace

Pipeline opencl_workarounds() {
  return {
      function_pass<hide_opencl_patterns>, function_pass<hide_repeated_comparisons>, function_pass<hide_round_trips>,
      function_pass<hide_signed_zeros>,    function_pass<vary_opencl_loop_exits>,
  };
}

std::vector<std::string> faulty_math_functions() {
  return {
      "ilogb",      // OpenCL gives it other special values than C does.
      "tgamma",     // PoCL's loses the sign of a result that underflows.
      "lgamma",     // PoCL's overflows early.
      "erfc",       // rusticl's is past OpenCL's bound.
      "remainder",  // rusticl's is wrong at zero.
      "nextafter",  // rusticl's is wrong at zero.
  };
}

}  // namespace weft::compiler
