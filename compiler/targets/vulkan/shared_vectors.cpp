#include "compiler/targets/vulkan/shared_vectors.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/evolution.hpp"
#include "compiler/ir/objects.hpp"
#include "compiler/ir/shared_memory.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>

namespace weft::compiler {
namespace {

constexpr Align vector_alignment = Align::Constant<16>();

std::int64_t constant_part(const SCEV* address) {
  if (const auto* number = dyn_cast<SCEVConstant>(address)) return number->getAPInt().getSExtValue();
  if (const auto* recurrence = dyn_cast<SCEVAddRecExpr>(address)) return constant_part(recurrence->getStart());
  std::int64_t sum = 0;
  if (isa<SCEVAddExpr>(address))
    for (const SCEV* term : address->operands()) sum += constant_part(term);
  return sum;
}

/// LLVM knows nothing of an address's bits once it has been cast to another address space.
Align known_alignment(const SCEV* address, ScalarEvolution& evolution) {
  const auto* const base = dyn_cast<SCEVUnknown>(evolution.getPointerBase(address));
  std::int64_t start = 0;
  const auto* const array = base == nullptr ? nullptr
                                            : dyn_cast<GlobalVariable>(GetPointerBaseWithConstantOffset(
                                                  base->getValue(), start, evolution.getDataLayout()));
  if (array == nullptr) return {};
  const SCEV* const offset = evolution.removePointerBase(address);
  const unsigned zeros = evolution.getMinTrailingZeros(
      evolution.getAddExpr(offset, evolution.getConstant(offset->getType(), start, true)));
  return commonAlignment(array->getAlign().valueOrOne(), std::uint64_t{1} << std::min(zeros, Log2(vector_alignment)));
}

/// The optimiser turns `(i & ~7) + 7` into `i | 7`, which hides that it follows `(i & ~7) + 6`. This turns it back.
void restore_sums(Value* index, int depth = 4) {
  using namespace PatternMatch;
  if (depth == 0 || !isa<BinaryOperator, CastInst, GetElementPtrInst>(index)) return;
  auto& operation = *cast<Instruction>(index);
  const APInt* low = nullptr;
  if (match(&operation, m_Or(m_Value(), m_LowBitMask(low))) && !cast<PossiblyDisjointInst>(operation).isDisjoint()) {
    operation.setOperand(0, IRBuilder<>(&operation).CreateAnd(operation.getOperand(0), ~*low));
    cast<PossiblyDisjointInst>(operation).setIsDisjoint(true);
  }
  for (Value* operand : operation.operands()) restore_sums(operand, depth - 1);
}

GlobalVariable* shared_array_of(Instruction& access) {
  Value* const address = getLoadStorePointerOperand(&access);
  auto* const array = address != nullptr ? dyn_cast<GlobalVariable>(getUnderlyingObject(address)) : nullptr;
  return array != nullptr && array->getAddressSpace() == shared_space && bytes_per_subgroup(*array) == 0 ? array
                                                                                                         : nullptr;
}

}  // namespace

void expose_shared_vectors(Function& function) {
  const auto accesses =
      filter_to_vector(all<Instruction>(function), [](Instruction* each) { return shared_array_of(*each) != nullptr; });
  if (accesses.empty()) return;
  // Only arrays that need no padding for it, so that the kernel still fits the device.
  for (Instruction* access : accesses)
    if (GlobalVariable& array = *shared_array_of(*access); isAligned(vector_alignment, size_of_object(array)))
      array.setAlignment(std::max(array.getAlign().valueOrOne(), vector_alignment));

  for (Instruction* access : accesses) restore_sums(*address_of(*access));

  const DominatorTree dominators(function);
  LoopInfo loops(dominators);
  Evolution evolution(function, loops);
  DenseMap<std::pair<const BasicBlock*, const SCEV*>, std::pair<Value*, std::int64_t>> firsts;
  for (Instruction* access : accesses) {
    Use& address = *address_of(*access);
    const SCEV* const whole = evolution->getSCEV(address);
    setLoadStoreAlignment(access, std::max(getLoadStoreAlignment(access), known_alignment(whole, *evolution)));
    const std::int64_t offset = constant_part(whole);
    const SCEV* const base = evolution->getAddExpr(
        whole, evolution->getConstant(evolution->getEffectiveSCEVType(whole->getType()), -offset, true));
    const auto [first, first_offset] = firsts.try_emplace({access->getParent(), base}, address, offset).first->second;
    IRBuilder<> builder(access);
    if (first != address && first->getType() == address->getType())
      address.set(builder.CreatePtrAdd(first, builder.getInt64(offset - first_offset)));
  }
}

}  // namespace weft::compiler
