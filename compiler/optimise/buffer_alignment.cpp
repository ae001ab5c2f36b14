#include "compiler/optimise/buffer_alignment.hpp"

#include "compiler/ir/evolution.hpp"
#include "compiler/optimise/argument_loads.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>

namespace weft::compiler {
namespace {

struct Access {
  Instruction& instruction;
  std::uint32_t resource;
  const SCEV* offset;  ///< from the resource's address
};

void for_each_access(Function& entry, function_ref<void(const Access&, ScalarEvolution&)> visit) {
  const DominatorTree dominators(entry);
  LoopInfo loops(dominators);
  Evolution evolution(entry, loops);
  for (Instruction& instruction : instructions(entry)) {
    Value* const pointer = getLoadStorePointerOperand(&instruction);
    if (pointer == nullptr || instruction.isAtomic() || instruction.isVolatile()) continue;
    const SCEV* const address = evolution->getSCEV(pointer);
    const auto* const base = dyn_cast<SCEVUnknown>(evolution->getPointerBase(address));
    if (base == nullptr) continue;
    if (const std::optional<std::uint32_t> resource = argument_offset_of(*base->getValue()->stripPointerCasts()))
      visit({instruction, *resource, evolution->removePointerBase(address)}, *evolution);
  }
}

Align alignment_at(const SCEV* offset, ScalarEvolution& evolution) {
  return Align(std::uint64_t{1} << std::min(evolution.getMinTrailingZeros(offset), Log2_32(image::resource_alignment)));
}

}  // namespace

std::vector<std::uint32_t> resources_worth_aligning(Function& entry, const image::Variant& variant) {
  std::set<std::uint32_t> found;
  // The accesses that could start a wider one, and all accesses, by block, kind, resource and offset.
  using Place = std::tuple<const BasicBlock*, bool, std::uint32_t, const SCEV*>;
  std::set<Place> places, wanted_next;
  for_each_access(entry, [&](const Access& access, ScalarEvolution& evolution) {
    const std::uint64_t bytes = entry.getDataLayout().getTypeStoreSize(getLoadStoreType(&access.instruction));
    const auto place = [&](const SCEV* offset) {
      return Place(access.instruction.getParent(), isa<LoadInst>(access.instruction), access.resource, offset);
    };
    const auto would_widen = [&](const SCEV* offset) {
      return getLoadStoreAlignment(&access.instruction) <= bytes && alignment_at(offset, evolution) > bytes;
    };
    const SCEV* const size = evolution.getConstant(access.offset->getType(), bytes);
    places.insert(place(access.offset));
    if (would_widen(access.offset)) wanted_next.insert(place(evolution.getAddExpr(access.offset, size)));
    // Unrolling makes neighbours of these.
    if (const auto* const run = dyn_cast<SCEVAddRecExpr>(access.offset))
      if (run->getStepRecurrence(evolution) == size && would_widen(run->getStart())) found.insert(access.resource);
  });
  for (const Place& next : wanted_next)
    if (places.contains(next)) found.insert(std::get<std::uint32_t>(next));
  std::erase_if(found, [&](std::uint32_t offset) {
    return !std::ranges::count(variant.resources, offset, &image::Resource::offset);
  });
  return {found.begin(), found.end()};
}

void align_buffer_accesses(Function& entry, const image::Variant& variant) {
  if (variant.aligned_resources.empty()) return;
  for_each_access(entry, [&](const Access& access, ScalarEvolution& evolution) {
    if (is_contained(variant.aligned_resources, access.resource))
      setLoadStoreAlignment(&access.instruction, std::max(getLoadStoreAlignment(&access.instruction),
                                                          alignment_at(access.offset, evolution)));
  });
}

}  // namespace weft::compiler
