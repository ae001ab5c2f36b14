#include "compiler/targets/webgpu/workarounds.hpp"

#include "compiler/targets/common/workarounds.hpp"

namespace weft::compiler {
namespace {

using namespace PatternMatch;

Value* is_nan(IRBuilderBase& builder, Value* x) {
  Value* const magnitude = builder.CreateAnd(builder.CreateBitCast(x, builder.getInt32Ty()), 0x7fffffff);
  return builder.CreateICmpUGT(magnitude, builder.getInt32(0x7f800000));
}

enum class Operation : std::uint8_t { other, sum, product, multiply_add, conversion, comparison };

Operation operation_of(const Value& value) {
  switch (Operator::getOpcode(&value)) {
    case Instruction::FAdd:
    case Instruction::FSub: return Operation::sum;
    case Instruction::FMul:
    case Instruction::FDiv: return Operation::product;
    case Instruction::SIToFP:
    case Instruction::UIToFP:
    case Instruction::FPToSI:
    case Instruction::FPToUI: return Operation::conversion;
    case Instruction::FCmp: return Operation::comparison;
    default: break;
  }
  if (match(&value, m_Sqrt(m_Value()))) return Operation::product;
  const bool multiplies_and_adds =
      match(&value, m_CombineOr(m_Intrinsic<Intrinsic::fma>(), m_Intrinsic<Intrinsic::fmuladd>()));
  return multiplies_and_adds ? Operation::multiply_add : Operation::other;
}

bool may_contract(const Instruction& operation) {
  return match(&operation, m_Intrinsic<Intrinsic::fmuladd>()) ||
         (isa<FPMathOperator>(operation) && operation.hasAllowContract());
}

bool is_loose(const Instruction& operation) {
  return isa<FPMathOperator>(operation) && (operation.hasAllowReassoc() || operation.hasApproxFunc());
}

/// Whether a driver that sees both operations might change the result in a way that they do not allow.
bool might_combine(const Instruction& first, const Instruction& second) {
  using enum Operation;
  if (match(&second, m_CombineOr(m_FNeg(m_Value()), m_FAbs(m_Value()))))
    return any_of(second.users(), [&](const User* next) { return might_combine(first, *cast<Instruction>(next)); });
  const Operation from = operation_of(first), to = operation_of(second);
  if (from == other || from == comparison || (is_loose(first) && is_loose(second))) return false;
  if (from == conversion || to == conversion) return from == to;
  if (to == comparison) return from != multiply_add && !is_loose(first);
  // A driver may fuse through a merge or a call, once it has removed that.
  if (to == other)
    return from == product && !may_contract(first) && isa<PHINode, SelectInst, FreezeInst, ReturnInst>(second);
  if (from == multiply_add && to == multiply_add) return false;
  // NVIDIA's driver multiplies out the constants in fma(x * a, b, y).
  const auto has_constant_factor = [](const Instruction& each) {
    return isa<Constant>(each.getOperand(0)) || isa<Constant>(each.getOperand(1));
  };
  if (from == product && to == multiply_add && has_constant_factor(first) && has_constant_factor(second)) return true;
  return !may_contract(first) || !may_contract(second) || from == to || (from == multiply_add && to == sum);
}

/// Whether unrolling a loop or inlining a call might make the value a constant.
bool may_become_constant(Value* value) {
  constexpr unsigned max_steps = 64;
  unsigned steps = 0;
  const auto sources = [](Value* each) {
    return isa<Instruction>(each) ? SmallVector<Value*>(cast<User>(each)->operand_values()) : SmallVector<Value*>();
  };
  return !reaches(value, sources, [&](const Value* each) {
    return ++steps > max_steps || isa<LoadInst>(each) || (isa<CallInst>(each) && !isa<IntrinsicInst>(each));
  });
}

Value* hidden(IRBuilderBase& builder, Value* real, Value* zero, Instruction::BinaryOps mix = Instruction::Xor) {
  return builder.CreateBitCast(builder.CreateBinOp(mix, zero, builder.CreateBitCast(real, builder.getInt32Ty())),
                               real->getType());
}

/// Two operands are hidden in different ways, or a driver would still see that they are equal, and take 0 / 0 for 1.
void hide_operand(Use& operand) {
  auto* const user = cast<Instruction>(operand.getUser());
  Value* const zero = opaque_zero(*user->getFunction());
  IRBuilder<> builder(user);
  operand.set(hidden(builder, operand, zero, operand.getOperandNo() == 0 ? Instruction::Xor : Instruction::Add));
}

/// NVIDIA's driver turns a choice between a comparison's operands into a minimum or a maximum, which drops a NaN.
void hide_compared_choices(Function& function) {
  const auto is_chosen = [](const Use& operand) {
    return !isa<Constant>(operand) && any_of(operand->users(), IsaPred<SelectInst, PHINode, ReturnInst>);
  };
  for (FCmpInst* test : all<FCmpInst>(function))
    if (Use* chosen = find_if(test->operands(), is_chosen); chosen != test->op_end() && !test->hasNoNaNs())
      hide_operand(*chosen);
}

/// Lavapipe's quotient is wrong if it finds either operand to be zero, and it rounds the product in an `fma` if it
/// knows both factors.
void hide_known_operands(Function& function) {
  SmallVector<Use*> known;
  for (Instruction& operation : instructions(function)) {
    if (operation.getOpcode() == Instruction::FDiv)
      for (Use& operand : operation.operands())
        if (!isa<Constant>(operand) && may_become_constant(operand)) known.push_back(&operand);
    if (match(&operation, m_Intrinsic<Intrinsic::fma>()) && may_become_constant(operation.getOperand(0)) &&
        may_become_constant(operation.getOperand(1)))
      known.push_back(&operation.getOperandUse(0));
  }
  for (Use* operand : known) hide_operand(*operand);
}

void hide_constants(Function& function) {
  DenseMap<Value*, Value*> copies;
  for (Instruction* user : all<Instruction>(function)) {
    for (Use& operand : user->operands()) {
      auto* const constant = dyn_cast<ConstantFP>(operand);
      if (constant == nullptr || constant->getValue().isNormal() || (constant->isZero() && isa<FCmpInst>(user)))
        continue;
      Value*& copy = copies[constant];
      if (copy == nullptr) {
        auto* const zero = cast<Instruction>(opaque_zero(function));
        IRBuilder<> builder(zero->getNextNode());
        copy = hidden(builder, constant, zero);
      }
      operand.set(copy);
    }
  }
}

}  // namespace

void test_nans_by_bits(Function& function) {
  for (Instruction* instruction : all<Instruction>(function)) {
    IRBuilder<> builder(instruction);
    Value *x = nullptr, *y = nullptr;
    if (CmpPredicate predicate; match(instruction, m_FCmp(predicate, m_Value(x), m_Value(y)))) {
      if (predicate != CmpInst::FCMP_UNO && predicate != CmpInst::FCMP_ORD) continue;
      Value* const first = is_nan(builder, x);
      Value* const either = builder.CreateOr(first, is_nan(builder, y));
      replace(*instruction, predicate == CmpInst::FCMP_UNO ? either : builder.CreateNot(either));
    } else if (match(instruction, m_CombineOr(m_FMinNum(m_Value(x), m_Value(y)), m_FMaxNum(m_Value(x), m_Value(y)))) &&
               !instruction->hasNoNaNs()) {
      if (isa<Constant>(x)) std::swap(x, y);
      const bool is_minimum = cast<CallInst>(instruction)->getIntrinsicID() == Intrinsic::minnum;
      Value* const wins = builder.CreateFCmp(is_minimum ? CmpInst::FCMP_OLT : CmpInst::FCMP_OGT, x, y);
      replace(*instruction, builder.CreateSelect(builder.CreateOr(wins, is_nan(builder, y)), x, y));
    }
  }
}

void halve_large_conversions(Function& function) {
  for (UIToFPInst* conversion : all<UIToFPInst>(function)) {
    Value* const word = conversion->getOperand(0);
    if (conversion->hasNonNeg() || isKnownNonNegative(word, function.getDataLayout())) continue;
    IRBuilder<> builder(conversion);
    Value* const top = builder.CreateLShr(word, 31);
    Value* const sticky = builder.CreateAnd(word, top);
    Value* const rounded =
        builder.CreateSIToFP(builder.CreateOr(builder.CreateLShr(word, top), sticky), builder.getFloatTy());
    Value* const bits = builder.CreateBitCast(rounded, word->getType());
    replace(*conversion,
            builder.CreateBitCast(builder.CreateAdd(bits, builder.CreateShl(top, 23)), rounded->getType()));
  }
}

void hide_float_algebra(Function& function) {
  MapVector<Instruction*, SmallVector<Use*, 2>> exposed;
  for (Instruction& result : instructions(function)) {
    if (!result.getType()->isFloatTy()) continue;
    for (Use& use : result.uses()) {
      const auto& user = *cast<Instruction>(use.getUser());
      // x - x and x / x show whether x is finite.
      const bool cancels = is_contained({Instruction::FSub, Instruction::FDiv}, user.getOpcode()) &&
                           use.getOperandNo() == 1 && user.getOperand(0) == &result;
      if (cancels || might_combine(result, user)) exposed[&result].push_back(&use);
    }
  }
  for (const auto& [result, uses] : exposed) {
    Value* const zero = opaque_zero(function);
    IRBuilder<> builder(result->getParent(), *result->getInsertionPointAfterDef());
    Value* const copy = hidden(builder, result, zero);
    for (Use* use : uses) use->set(copy);
  }
  hide_compared_choices(function);
  hide_known_operands(function);
  hide_constants(function);
}

}  // namespace weft::compiler
