#include "compiler/targets/webgpu/expressions.hpp"

#include "compiler/emit/c_family/operators.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/native_calls.hpp"

namespace weft::compiler {
namespace {

std::string word_literal(std::uint64_t word) {
  return (word < 100'000 ? utostr(word) : "0x" + utohexstr(word, true)) + "u";
}

std::string at_run_time(const Constant& constant) {
  const auto* const real = dyn_cast<ConstantFP>(&constant);
  const auto* const integer = dyn_cast<ConstantInt>(&constant);
  const std::uint64_t word = real != nullptr      ? real->getValue().bitcastToAPInt().getZExtValue()
                             : integer != nullptr ? integer->getZExtValue()
                                                  : 0;
  const std::string call = "at_run_time(" + word_literal(word) + ")";
  if (constant.getType()->isIntegerTy(1)) return "bool(" + call + ")";
  return constant.getType()->isFloatTy() ? "bitcast<f32>(" + call + ")" : call;
}

StringRef function_of(const CallInst& call) {
  switch (call.getIntrinsicID()) {
    case Intrinsic::abs:
    case Intrinsic::fabs: return "abs";
    case Intrinsic::floor: return "floor";
    case Intrinsic::ceil: return "ceil";
    case Intrinsic::trunc: return "trunc";
    case Intrinsic::roundeven: return "round";
    case Intrinsic::sqrt: return "sqrt";
    case Intrinsic::fma:
    case Intrinsic::fmuladd: return "fma";
    case Intrinsic::minnum:
    case Intrinsic::smin:
    case Intrinsic::umin: return "min";
    case Intrinsic::maxnum:
    case Intrinsic::smax:
    case Intrinsic::umax: return "max";
    case Intrinsic::ctlz: return "countLeadingZeros";
    case Intrinsic::ctpop: return "countOneBits";
    default: unexpected(call);
  }
}

}  // namespace

std::string wgsl_type(const Type* type) {
  if (const auto* vector = dyn_cast<FixedVectorType>(type))
    return "vec" + utostr(vector->getNumElements()) + (type->isFPOrFPVectorTy() ? "f" : "u");
  return type->isFloatTy() ? "f32" : type->isIntegerTy(1) ? "bool" : "u32";
}

std::string WgslExpressions::operand(const Value* value) const {
  if (const auto named = names_.find(value); named != names_.end()) return named->second;
  if (const auto* constant = dyn_cast<Constant>(value)) return literal(*constant);
  const std::string text = definition(*cast<Instruction>(value));
  return isa<BinaryOperator, UnaryOperator, CmpInst>(value) ? "(" + text + ")" : text;
}

std::string WgslExpressions::operand_of(const Instruction& instruction, unsigned index) const {
  const auto* const constant = dyn_cast<Constant>(instruction.getOperand(index));
  if (constant == nullptr || constant->getType()->isVectorTy()) return operand(instruction.getOperand(index));
  const auto* const integer = dyn_cast<ConstantInt>(constant);
  const std::uint64_t amount = integer != nullptr ? integer->getZExtValue() : 0;
  const bool is_refused = index == 0
                              ? all_of(instruction.operand_values(), IsaPred<Constant>)
                              : (instruction.isIntDivRem() && amount == 0) || (instruction.isShift() && amount >= 32);
  return is_refused ? at_run_time(*constant) : literal(*constant);
}

std::string WgslExpressions::literal(const Constant& constant) const {
  Type* const type = constant.getType();
  if (type->isVectorTy()) return vector(constant);
  if (isa<UndefValue>(constant)) return literal(*Constant::getNullValue(type));
  if (type->isIntegerTy(1)) return constant.isOneValue() ? "true" : "false";
  if (const auto* integer = dyn_cast<ConstantInt>(&constant)) return word_literal(integer->getZExtValue());
  const APFloat& real = cast<ConstantFP>(constant).getValue();
  if (!real.isNormal() && !real.isPosZero()) return at_run_time(constant);
  // WGSL may round a decimal either way, so it gets the digits of the exact value as a double.
  const std::string digits = shortest_decimal(static_cast<double>(real.convertToFloat())) + "f";
  return real.isNegative() ? "(" + digits + ")" : digits;
}

std::string WgslExpressions::vector(const Value& lanes) const {
  SmallVector<std::string> texts(cast<FixedVectorType>(lanes.getType())->getNumElements());
  const Value* rest = &lanes;
  for (; isa<InsertElementInst>(rest); rest = cast<User>(rest)->getOperand(0))
    texts[cast<ConstantInt>(cast<User>(rest)->getOperand(2))->getZExtValue()] =
        operand(cast<User>(rest)->getOperand(1));
  for (auto [lane, text] : enumerate(texts))
    if (text.empty())
      text = isa<Constant>(rest) ? operand(cast<Constant>(rest)->getAggregateElement(lane))
                                 : operand(rest) + "." + "xyzw"[lane];
  return wgsl_type(lanes.getType()) + "(" + join(texts, ", ") + ")";
}

std::string WgslExpressions::arithmetic(const Instruction& operation) const {
  const std::string x = operand_of(operation, 0), y = operand_of(operation, 1);
  const unsigned opcode = operation.getOpcode();
  const auto* const constant = dyn_cast<ConstantInt>(operation.getOperand(1));
  const bool is_bool = operation.getType()->isIntegerTy(1);
  if (opcode == Instruction::Xor && constant != nullptr && constant->isMinusOne()) return (is_bool ? "!" : "~") + x;
  if (opcode == Instruction::Xor && is_bool) return x + " != " + y;
  if (opcode == Instruction::AShr) return formatv("u32(i32({0}) >> {1})", x, y);
  if (opcode == Instruction::SDiv) return formatv("u32(i32({0}) / i32({1}))", x, y);
  // naga may give Vulkan a remainder that it leaves undefined for negative operands.
  if (opcode == Instruction::SRem) return formatv("{0} - u32(i32({0}) / i32({1})) * {1}", x, y);
  return formatv("{0} {1} {2}", x, operator_of(opcode, false), y);
}

std::string WgslExpressions::comparison(const CmpInst& test) const {
  const auto side = [&](unsigned index) {
    return test.isSigned() ? "i32(" + operand_of(test, index) + ")" : operand_of(test, index);
  };
  // Only the comparisons that are false for NaN mean the same in all drivers.
  const bool negated = CmpInst::isUnordered(test.getPredicate());
  const CmpInst::Predicate predicate = negated ? test.getInversePredicate() : test.getPredicate();
  if (is_contained({CmpInst::FCMP_FALSE, CmpInst::FCMP_TRUE, CmpInst::FCMP_ORD}, predicate)) unexpected(test);
  const std::string text = predicate == CmpInst::FCMP_ONE
                               ? formatv("({0} < {1}) | ({0} > {1})", side(0), side(1)).str()
                               : formatv("{0} {1} {2}", side(0), operator_of(predicate), side(1)).str();
  return negated ? "!(" + text + ")" : text;
}

std::string WgslExpressions::conversion(const CastInst& cast) const {
  const std::string value = operand_of(cast, 0), type = wgsl_type(cast.getType());
  if (isa<BitCastInst>(cast)) return "bitcast<" + type + ">(" + value + ")";
  if (isa<FPToSIInst, SIToFPInst>(cast)) return type + "(i32(" + value + "))";
  if (!isa<FPToUIInst, UIToFPInst>(cast)) unexpected(cast);
  return type + "(" + value + ")";
}

std::string WgslExpressions::builtin(Builtin builtin, const CallInst& call) const {
  const auto axis = [&] { return "xyz"[constant_argument(call, 0)]; };
  switch (builtin) {
    case Builtin::local_id: return "thread";
    case Builtin::group_id: return std::string("group.") + axis();
    case Builtin::group_size: return std::string("group_size_") + axis() + "()";
    case Builtin::subgroup_size: return "subgroup_size()";
    case Builtin::subgroup_lane: return "(thread % subgroup_size())";
    case Builtin::barrier: return "workgroupBarrier()";
    case Builtin::shuffle:
      return "shuffle(" + operand(call.getArgOperand(0)) + ", " + operand(call.getArgOperand(1)) + ")";
    default: unexpected(call);
  }
}

std::string WgslExpressions::call(const CallInst& call) const {
  if (const std::optional<Builtin> which = builtin_of(call)) return builtin(*which, call);
  const Intrinsic::ID id = call.getIntrinsicID();
  const bool is_signed = id == Intrinsic::smin || id == Intrinsic::smax || id == Intrinsic::abs;
  SmallVector<std::string> arguments;
  for (const Use& argument : call.args()) {
    if (id != Intrinsic::not_intrinsic && argument->getType()->isIntegerTy(1)) continue;
    const std::string text = call.doesNotAccessMemory() ? operand_of(call, argument.getOperandNo()) : operand(argument);
    arguments.push_back(is_signed ? "i32(" + text + ")" : text);
  }
  const StringRef native = native_name(call);
  if (id == Intrinsic::not_intrinsic && native.empty() && callee_of(call)->isDeclaration()) unexpected(call);
  const std::string name = id != Intrinsic::not_intrinsic ? function_of(call).str()
                           : native.empty()               ? operand(callee_of(call))
                           : native == "rsqrt"            ? "inverseSqrt"
                                                          : native.str();
  const std::string text = name + "(" + join(arguments, ", ") + ")";
  return is_signed ? "u32(" + text + ")" : text;
}

std::string WgslExpressions::definition(const Instruction& instruction) const {
  if (isa<BinaryOperator>(instruction)) return arithmetic(instruction);
  if (const auto* test = dyn_cast<CmpInst>(&instruction)) return comparison(*test);
  if (const auto* cast = dyn_cast<CastInst>(&instruction)) return conversion(*cast);
  if (const auto* invocation = dyn_cast<CallInst>(&instruction)) return call(*invocation);
  if (isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction))
    return objects_.access(instruction, [&](const Value* value) { return operand(value); });
  if (isa<InsertElementInst>(instruction)) return vector(instruction);

  if (!isa<FreezeInst, ExtractValueInst, UnaryOperator, ExtractElementInst, SelectInst>(instruction))
    unexpected(instruction);
  std::string first = operand_of(instruction, 0);
  if (isa<UnaryOperator>(instruction)) return "-" + first;
  if (isa<ExtractElementInst>(instruction))
    return first + "." + "xyzw"[cast<ConstantInt>(instruction.getOperand(1))->getZExtValue()];
  if (!isa<SelectInst>(instruction)) return first;
  return formatv("select({0}, {1}, {2})", operand(instruction.getOperand(2)), operand(instruction.getOperand(1)),
                 first);
}

}  // namespace weft::compiler
