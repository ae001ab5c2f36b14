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

  const DominatorTree dominators(function);
  LoopInfo loops(dominators);
  Evolution evolution(function, loops);
  DenseMap<std::pair<const BasicBlock*, const SCEV*>, std::pair<Value*, std::int64_t>> firsts;
  for (Instruction* access : accesses) {
    Use& address = *address_of(*access);
    const SCEV* const whole = evolution->getSCEV(address);
    const Align known(std::uint64_t{1} << std::min(evolution->getMinTrailingZeros(whole), Log2(vector_alignment)));
    setLoadStoreAlignment(access, std::max(getLoadStoreAlignment(access), known));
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
