#include "compiler/link/frames.hpp"

#include <llvm/ADT/SetOperations.h>

namespace weft::compiler {
namespace {

struct Lifetime {
  SmallPtrSet<const BasicBlock*, 16> blocks;  ///< those in any part of which the variable is alive
  bool spans_call = false;
};

Lifetime lifetime_of(AllocaInst& variable, ArrayRef<CallInst*> calls, ArrayRef<BasicBlock*> blocks) {
  SmallVector<Instruction*> pending;
  SmallPtrSet<const Instruction*, 4> ends;
  for (User* user : variable.users()) {
    auto* const marker = dyn_cast<LifetimeIntrinsic>(user);
    if (marker != nullptr && marker->getIntrinsicID() == Intrinsic::lifetime_start) pending.push_back(marker);
    if (marker != nullptr && marker->getIntrinsicID() == Intrinsic::lifetime_end) ends.insert(marker);
  }
  if (pending.empty()) return {{from_range, blocks}, !calls.empty()};

  Lifetime lifetime;
  SmallPtrSet<const BasicBlock*, 16> entered;
  while (!pending.empty()) {
    Instruction* next = pending.pop_back_val();
    BasicBlock* const block = next->getParent();
    lifetime.blocks.insert(block);
    for (; next != nullptr && !ends.contains(next); next = next->getNextNode())
      lifetime.spans_call |= isa<CallInst>(next) && is_contained(calls, next);
    if (next != nullptr) continue;
    for (BasicBlock* successor : successors(block))
      if (entered.insert(successor).second) pending.push_back(&successor->front());
  }
  return lifetime;
}

}  // namespace

FrameLayout lay_out_frame(ArrayRef<AllocaInst*> variables, ArrayRef<CallInst*> calls, ArrayRef<BasicBlock*> blocks) {
  FrameLayout layout;
  std::vector<std::pair<Lifetime, std::uint64_t>> placed;  // with the offset at which each ends
  for (AllocaInst* variable : variables) {
    Lifetime lifetime = lifetime_of(*variable, calls, blocks);
    if (!lifetime.spans_call) continue;
    std::uint64_t offset = 0;
    for (const auto& [other, end] : placed)
      if (set_intersects(lifetime.blocks, other.blocks)) offset = std::max(offset, end);
    offset = alignTo(offset, variable->getAlign());
    layout.offsets.emplace_back(variable, offset);
    placed.emplace_back(std::move(lifetime),
                        offset + std::max<std::uint64_t>(*variable->getAllocationSize(variable->getDataLayout()), 1));
    layout.bytes = std::max(layout.bytes, placed.back().second);
    layout.alignment = std::max(layout.alignment, variable->getAlign());
  }
  return layout;
}

void move_to_frame(const FrameLayout& layout, Instruction& frame) {
  IRBuilder<> builder(frame.getParent(), *frame.getInsertionPointAfterDef());
  for (const auto [variable, offset] : layout.offsets) {
    for (User* user : make_early_inc_range(variable->users()))
      if (isa<LifetimeIntrinsic>(user)) cast<Instruction>(user)->eraseFromParent();
    replace(*variable, builder.CreateInBoundsPtrAdd(&frame, builder.getInt64(offset)));
  }
}

}  // namespace weft::compiler
