#include "compiler/emit/c_family/expressions.hpp"

#include "compiler/emit/c_family/operators.hpp"
#include "compiler/ir/atomic_orders.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/math_functions.hpp"
#include "compiler/ir/native_calls.hpp"
#include "compiler/ir/objects.hpp"
#include "compiler/ir/textures.hpp"

namespace weft::compiler {
namespace {

std::string signed_type(const Type* type) { return c_type(type).substr(1); }

StringRef c_name_of(Intrinsic::ID id) {
  switch (id) {
    case Intrinsic::roundeven: return "rint";
    case Intrinsic::minnum: return "fmin";
    case Intrinsic::maxnum: return "fmax";
    case Intrinsic::smin:
    case Intrinsic::umin: return "min";
    case Intrinsic::smax:
    case Intrinsic::umax: return "max";
    case Intrinsic::ctlz: return "clz";
    case Intrinsic::ctpop: return "popcount";
    default: return Intrinsic::getBaseName(id).drop_front(std::strlen("llvm."));
  }
}

}  // namespace

std::string c_type(const Type* type) {
  if (const auto* vector = dyn_cast<FixedVectorType>(type))
    return c_type(vector->getElementType()) + utostr(vector->getNumElements());
  if (type->isFloatingPointTy()) return type->isHalfTy() ? "half" : type->isFloatTy() ? "float" : "double";
  switch (type->getIntegerBitWidth()) {
    case 1: return "bool";
    case 8: return "uchar";
    case 16: return "ushort";
    case 32: return "uint";
    default: return "ulong";
  }
}

std::string ExpressionPrinter::operand(const Value* value) const {
  const Expression expression = print(*value);
  return expression.is_compound ? "(" + expression.text + ")" : expression.text;
}

std::string ExpressionPrinter::with_sign(const Value* value) const {
  const auto* const constant = dyn_cast<ConstantInt>(value);
  if (constant == nullptr || constant->getValue().isMinSignedValue())
    return "(" + signed_type(value->getType()) + ")" + operand(value);
  return itostr(constant->getSExtValue()) + (constant->getBitWidth() == 64 ? "l" : "");
}

ExpressionPrinter::Expression ExpressionPrinter::print(const Value& value) const {
  if (const auto named = names_.find(&value); named != names_.end()) return {named->second};
  if (const auto* constant = dyn_cast<Constant>(&value)) return literal(*constant);
  return compute(cast<Instruction>(value));
}

ExpressionPrinter::Expression ExpressionPrinter::literal(const Constant& constant) const {
  Type* const type = constant.getType();
  if (type->isVectorTy()) return vector(constant);
  if (isa<UndefValue>(constant)) return literal(*Constant::getNullValue(type));
  if (type->isIntegerTy(1)) return {constant.isOneValue() ? "true" : "false"};
  if (const auto* integer = dyn_cast<ConstantInt>(&constant)) {
    const std::uint64_t value = integer->getZExtValue();
    return {(value < 100'000 ? utostr(value) : "0x" + utohexstr(value, true)) + (type->isIntegerTy(64) ? "ul" : "u")};
  }
  const APFloat& real = cast<ConstantFP>(constant).getValue();
  if (!real.isFinite() || real.isDenormal())
    return {dialect_.reinterpret(c_type(type), (type->isHalfTy() ? "(ushort)" : "") +
                                                   of(ConstantInt::get(type->getContext(), real.bitcastToAPInt())))};
  if (type->isHalfTy()) return {"(half)" + shortest_decimal(real.convertToFloat()) + "f"};
  return {type->isFloatTy() ? shortest_decimal(real.convertToFloat()) + "f" : shortest_decimal(real.convertToDouble()),
          real.isNegative()};
}

ExpressionPrinter::Expression ExpressionPrinter::vector(const Value& lanes) const {
  SmallVector<std::string> texts(cast<FixedVectorType>(lanes.getType())->getNumElements());
  const Value* rest = &lanes;
  for (; isa<InsertElementInst>(rest); rest = cast<User>(rest)->getOperand(0))
    texts[cast<ConstantInt>(cast<User>(rest)->getOperand(2))->getZExtValue()] = of(cast<User>(rest)->getOperand(1));
  for (auto [lane, text] : enumerate(texts))
    if (text.empty())
      text = isa<Constant>(rest) ? of(cast<Constant>(rest)->getAggregateElement(lane))
                                 : operand(rest) + "." + "xyzw"[lane];
  return {dialect_.make_vector(c_type(lanes.getType()), join(texts, ", "))};
}

ExpressionPrinter::Expression ExpressionPrinter::arithmetic(const Instruction& operation) const {
  const Value *const x = operation.getOperand(0), *const y = operation.getOperand(1);
  const Type* const type = operation.getType();
  const unsigned opcode = operation.getOpcode();
  const StringRef symbol = operator_of(opcode, type->isIntegerTy(1));
  if (opcode == Instruction::AShr || opcode == Instruction::SDiv || opcode == Instruction::SRem)
    return {formatv("({0})({1} {2} {3})", c_type(type), with_sign(x), symbol, with_sign(y))};
  if (const auto* constant = dyn_cast<ConstantInt>(y); constant != nullptr && constant->isNegative()) {
    if (opcode == Instruction::Xor && constant->isMinusOne()) return {(type->isIntegerTy(1) ? "!" : "~") + operand(x)};
    if (opcode == Instruction::Add && !type->isIntegerTy(1))
      return {operand(x) + " - " + of(ConstantInt::get(type->getContext(), -constant->getValue())), true};
  }
  return {formatv("{0} {1} {2}", operand(x), symbol, operand(y)), true};
}

ExpressionPrinter::Expression ExpressionPrinter::comparison(const CmpInst& test) const {
  const auto side = [&](unsigned index) {
    return test.isSigned() ? with_sign(test.getOperand(index)) : operand(test.getOperand(index));
  };
  // C's != holds for NaN, and its other comparisons do not.
  const bool negated = CmpInst::isUnordered(test.getPredicate()) && test.getPredicate() != CmpInst::FCMP_UNE;
  const CmpInst::Predicate predicate = negated ? test.getInversePredicate() : test.getPredicate();
  const std::string text = predicate == CmpInst::FCMP_ORD ? formatv("{0} == {0} && {1} == {1}", side(0), side(1)).str()
                           : predicate == CmpInst::FCMP_ONE
                               ? formatv("{0} < {1} || {0} > {1}", side(0), side(1)).str()
                               : formatv("{0} {1} {2}", side(0), operator_of(predicate), side(1)).str();
  return {negated ? "!(" + text + ")" : text, !negated};
}

ExpressionPrinter::Expression ExpressionPrinter::conversion(const CastInst& cast) const {
  const Value* const value = cast.getOperand(0);
  const std::string type = c_type(cast.getType());
  if (isa<BitCastInst>(cast)) return {dialect_.reinterpret(type, of(value))};
  if (isa<FPToSIInst>(cast)) return {"(" + type + ")(" + signed_type(cast.getType()) + ")" + operand(value)};
  return {"(" + type + ")" + (isa<SExtInst, SIToFPInst>(cast) ? with_sign(value) : operand(value))};
}

ExpressionPrinter::Expression ExpressionPrinter::call(const CallInst& call) const {
  if (is_texture_access(call))
    return {dialect_.texture_access(call, [&](unsigned index) { return operand(call.getArgOperand(index)); })};
  const Intrinsic::ID id = call.getIntrinsicID();
  const bool is_signed = id == Intrinsic::smin || id == Intrinsic::smax || id == Intrinsic::abs;
  const std::optional<MathFunction> math = find_math_function(callee_name(call));
  SmallVector<std::string> arguments;
  for (const Value* argument : call.args()) {
    if (id != Intrinsic::not_intrinsic && argument->getType()->isIntegerTy(1)) continue;
    arguments.push_back(is_signed || (math && argument->getType()->isIntegerTy()) ? with_sign(argument) : of(argument));
  }
  if (const std::optional<Builtin> builtin = builtin_of(call)) return {dialect_.builtin(*builtin, arguments)};
  if (id == Intrinsic::fmuladd) return {dialect_.multiply_add(arguments)};
  if (math) return {(math->name == "scalbn" ? "ldexp" : math->name.str()) + "(" + join(arguments, ", ") + ")"};
  if (id != Intrinsic::not_intrinsic)
    return {(is_signed ? "(" + c_type(call.getType()) + ")" : "") + c_name_of(id).str() + "(" + join(arguments, ", ") +
            ")"};
  if (const StringRef name = native_name(call); !name.empty()) return {name.str() + "(" + join(arguments, ", ") + ")"};
  if (callee_of(call)->isDeclaration()) unexpected(call);
  if (!extra_arguments_.empty()) arguments.push_back(extra_arguments_.str());
  return {of(callee_of(call)) + "(" + join(arguments, ", ") + ")"};
}

ExpressionPrinter::Expression ExpressionPrinter::access(const Instruction& access) const {
  const Location location = location_of(access);
  const bool is_start = isa<Constant>(location.offset) && cast<Constant>(location.offset)->isNullValue();
  const std::string bytes = location.object == nullptr ? dialect_.locate(of(location.offset))
                            : is_start ? of(location.object)
                                       : "(" + of(location.object) + " + " + operand(location.offset) + ")";
  SmallVector<std::string> operands;
  for (const Value* value : access.operands())
    if (!value->getType()->isPointerTy()) operands.push_back(of(value));
  if (access.isAtomic()) return {dialect_.atomic(access, bytes, operands)};
  const std::string pointer =
      formatv("({0}{1}{2}{3}*){4}", access.isVolatile() ? "volatile " : "", dialect_.qualifier(location.object),
              isa<LoadInst>(access) && !access.isVolatile() ? "const " : "",
              dialect_.prelude.alias(c_type(accessed_type(access))), bytes);
  return {isa<LoadInst>(access) ? "*" + pointer : "*" + pointer + " = " + operands[0]};
}

ExpressionPrinter::Expression ExpressionPrinter::compute(const Instruction& instruction) const {
  if (isa<BinaryOperator>(instruction)) return arithmetic(instruction);
  if (const auto* test = dyn_cast<CmpInst>(&instruction)) return comparison(*test);
  if (const auto* cast = dyn_cast<CastInst>(&instruction)) return conversion(*cast);
  if (const auto* invocation = dyn_cast<CallInst>(&instruction)) return call(*invocation);
  if (isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction)) return access(instruction);
  if (isa<FenceInst>(instruction)) return {dialect_.fence(scope_of(instruction) == scope::device)};
  if (isa<InsertElementInst>(instruction)) return vector(instruction);

  const Value* const first = instruction.getOperand(0);
  if (isa<FreezeInst, ExtractValueInst>(instruction)) return print(*first);
  if (isa<UnaryOperator>(instruction)) return {"-" + operand(first), true};
  if (isa<ExtractElementInst>(instruction))
    return {operand(first) + "." + "xyzw"[cast<ConstantInt>(instruction.getOperand(1))->getZExtValue()]};
  if (!isa<SelectInst>(instruction)) unexpected(instruction);
  return {formatv("{0} ? {1} : {2}", operand(first), operand(instruction.getOperand(1)),
                  operand(instruction.getOperand(2))),
          true};
}

}  // namespace weft::compiler
