#include "compiler/targets/vulkan/arithmetic.hpp"

#include "compiler/passes/markers.hpp"

#include <weft/target.hpp>

namespace weft::compiler {
namespace {

using weft::detail::feature_bit;

constexpr std::uint64_t exact_fma = feature_bit(feature::exact_fma),
                        exact_division = feature_bit(feature::exact_division),
                        float_atomics = feature_bit(feature::float_atomics);

/// The feature that lets a device do the operation itself and still get the host's result, if there is one.
std::uint64_t wanted_feature(const Instruction& operation) {
  if (const auto* update = dyn_cast<AtomicRMWInst>(&operation))
    return update->getOperation() == AtomicRMWInst::FAdd && update->getType()->isFloatTy() ? float_atomics : 0;
  const auto* const call = dyn_cast<IntrinsicInst>(&operation);
  const Intrinsic::ID id = call != nullptr ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
  if (id == Intrinsic::fma) return exact_fma;
  if ((id != Intrinsic::sqrt && operation.getOpcode() != Instruction::FDiv) || !operation.getType()->isFloatTy())
    return 0;
  // Vulkan's 2.5 ULP are enough for libclc and for -ffast-math.
  return operation.hasApproxFunc() || cast<FPMathOperator>(operation).getFPAccuracy() >= 2.5F ? 0 : exact_division;
}

void call_instead(Instruction& operation, StringRef name, ArrayRef<Value*> operands) {
  Type* const real = operation.getType();
  auto* const type = FunctionType::get(real, SmallVector<Type*>(operands.size(), real), false);
  replace(operation,
          IRBuilder<>(&operation).CreateCall(operation.getModule()->getOrInsertFunction(name, type), operands));
}

/// One estimate, and one test of its range, serve both a root and a division by it.
void refine_divisions_by_roots(Function& function) {
  using namespace PatternMatch;
  for (BinaryOperator* quotient : all<BinaryOperator>(function)) {
    Value *dividend = nullptr, *square = nullptr;
    if (!match(quotient, m_FDiv(m_Value(dividend), m_OneUse(m_Sqrt(m_Value(square)))))) continue;
    auto* const root = cast<Instruction>(quotient->getOperand(1));
    // A root from outside a loop is best left there.
    if (wanted_feature(*quotient) == 0 || wanted_feature(*root) == 0 || root->getParent() != quotient->getParent())
      continue;
    call_instead(*quotient, "exact_divide_by_rootf", {dividend, square});
    root->eraseFromParent();
  }
}

}  // namespace

SmallVector<std::uint64_t> useful_feature_sets(Module& module) {
  std::uint64_t wanted = 0;
  for (Function& function : module)
    for (const Instruction& instruction : instructions(function)) wanted |= wanted_feature(instruction);
  SetVector<std::uint64_t, SmallVector<std::uint64_t>> sets;
  // An exact fma also serves to refine an inexact quotient.
  const std::uint64_t refining = (wanted & (exact_fma | exact_division)) != 0 ? exact_fma : 0;
  for (const std::uint64_t arithmetic : {wanted & ~float_atomics, refining, std::uint64_t{0}})
    for (const std::uint64_t atomics : {wanted & float_atomics, std::uint64_t{0}}) sets.insert(arithmetic | atomics);
  return sets.takeVector();
}

void call_exact_forms(Function& function, std::uint64_t features) {
  const bool refines = (features & (exact_fma | exact_division)) == exact_fma;
  if (refines) refine_divisions_by_roots(function);
  for (Instruction* operation : all<Instruction>(function)) {
    const std::uint64_t missing = wanted_feature(*operation) & ~features;
    const bool is_call = isa<CallInst>(operation);
    const SmallVector<Value*> operands(drop_end(operation->operands(), is_call ? 1 : 0));
    if (missing == exact_fma) {
      call_instead(*operation, operation->getType()->isFloatTy() ? "soft_fmaf" : "soft_fma", operands);
    } else if (missing == exact_division && refines) {
      call_instead(*operation, is_call ? "exact_sqrtf" : "exact_dividef", operands);
    }
  }
}

void split_long_conversions(Function& function) {
  for (CastInst* conversion : all<CastInst>(function)) {
    if (!isa<FPToUIInst, FPToSIInst>(conversion) || !conversion->getType()->isIntegerTy(64)) continue;
    IRBuilder<> builder(conversion);
    Value* const x = conversion->getOperand(0);
    const auto scale = [&](Value* value, double by) {
      return builder.CreateFMul(value, ConstantFP::get(x->getType(), by));
    };
    const auto half = [&](Value* value) {
      return builder.CreateZExt(builder.CreateFPToUI(value, builder.getInt32Ty()), builder.getInt64Ty());
    };
    // Every step is exact.
    Value* const magnitude = builder.CreateUnaryIntrinsic(Intrinsic::fabs, x);
    Value* const high = builder.CreateUnaryIntrinsic(Intrinsic::trunc, scale(magnitude, 0x1p-32));
    Value* const low = half(builder.CreateFSub(magnitude, scale(high, 0x1p32)));
    Value* whole = builder.CreateOr(builder.CreateShl(half(high), 32), low);
    if (isa<FPToSIInst>(conversion)) {
      Value* const negated = builder.CreateNeg(whole);
      whole = builder.CreateSelect(builder.CreateFCmpOLT(x, ConstantFP::getZero(x->getType())), negated, whole);
    }
    replace(*conversion, whole);
  }
}

}  // namespace weft::compiler
