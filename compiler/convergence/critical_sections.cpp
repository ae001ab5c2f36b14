#include "compiler/convergence/critical_sections.hpp"

#include "compiler/passes/markers.hpp"
#include "compiler/passes/polling.hpp"
#include "image/report.hpp"

#include <llvm/ADT/DepthFirstIterator.h>

namespace weft::compiler {
namespace {

using Blocks = SetVector<BasicBlock*>;

const Value* address_of(const Instruction& access) { return access.getOperand(isa<StoreInst>(access) ? 1 : 0); }

bool has_collective(const BasicBlock* block) {
  return any_of(*block, [](const Instruction& each) { return is_collective(each); });
}

/// A loop that probes a table or retries an update ends whatever the other threads do.
bool waits_in(const Loop& loop, const Instruction& poll) {
  const auto* const exchange = dyn_cast<AtomicCmpXchgInst>(&poll);
  return loop.isLoopInvariant(address_of(poll)) &&
         (exchange == nullptr || loop.isLoopInvariant(exchange->getCompareOperand())) &&
         none_of(loop.blocks(), has_collective);
}

/// A loop that waits, and the writes after it that may end another thread's wait.
struct Wait {
  Instruction* poll;
  SmallVector<Instruction*> releases;
};

SmallVector<Instruction*> find_releases(const Loop& loop, const Instruction& poll, const DominatorTree& dominators) {
  Blocks following, after_collective;
  for (const DomTreeNode* node : depth_first(dominators.getNode(loop.getHeader())))
    if (!loop.contains(node->getBlock())) following.insert(node->getBlock());
  for (BasicBlock* block : following)
    if (has_collective(block)) after_collective.insert_range(successors(block));
  for (std::size_t i = 0; i < after_collective.size(); ++i)
    if (following.contains(after_collective[i])) after_collective.insert_range(successors(after_collective[i]));

  SmallVector<Instruction*> to_address, to_object;
  for (BasicBlock* block : following) {
    if (after_collective.contains(block)) continue;
    for (Instruction& write : *block) {
      if (is_collective(write)) break;
      if (!isa<StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(write) || !(write.isAtomic() || write.isVolatile()))
        continue;
      if (address_of(write) == address_of(poll)) to_address.push_back(&write);
      if (getUnderlyingObject(address_of(write)) == getUnderlyingObject(address_of(poll))) to_object.push_back(&write);
    }
  }
  return to_address.empty() ? to_object : to_address;
}

/// Expects every value that outlives its block to be in a variable.
void enclose(const Wait& wait, Value* zero) {
  Function& function = *wait.poll->getFunction();
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  const Loop& loop = *loops.getLoopFor(wait.poll->getParent());
  Blocks section(from_range, loop.blocks());
  for (Instruction* release : wait.releases)
    if (dominators.dominates(loop.getHeader(), release->getParent())) section.insert(release->getParent());
  for (std::size_t i = 0; i < section.size(); ++i)
    if (section[i] != loop.getHeader()) section.insert_range(predecessors(section[i]));

  IRBuilder<> builder(BasicBlock::Create(function.getContext(), "", &function));
  BasicBlock* const latch = builder.GetInsertBlock();
  PHINode* const way = builder.CreatePHI(builder.getInt32Ty(), 2);
  MapVector<BasicBlock*, BasicBlock*> detours;
  const auto detour_to = [&](BasicBlock* target) {
    BasicBlock*& detour = detours[target];
    if (detour == nullptr) {
      IRBuilder<> there(detour = BasicBlock::Create(function.getContext(), "", &function));
      way->addIncoming(there.CreateXor(zero, detours.size() - 1), detour);
      there.CreateBr(latch);
    }
    return detour;
  };
  detour_to(loop.getHeader());
  for (BasicBlock* block : section) {
    Instruction* const branch = block->getTerminator();
    for (const unsigned index : seq(branch->getNumSuccessors()))
      if (BasicBlock* next = branch->getSuccessor(index); next == loop.getHeader() || !section.contains(next))
        branch->setSuccessor(index, detour_to(next));
  }
  SwitchInst* const choice = builder.CreateSwitch(way, detours.back().first);
  for (const auto [index, detour] : enumerate(drop_end(detours)))
    choice->addCase(builder.getInt32(index), detour.first);
}

SmallVector<Wait> find_waits(Function& entry) {
  const DominatorTree dominators(entry);
  const LoopInfo loops(dominators);
  SmallPtrSet<const Loop*, 4> found;
  SmallVector<Wait> waits;
  for (Instruction* poll : polls_of(entry)) {
    const Loop* const loop = loops.getLoopFor(poll->getParent());
    if (loop == nullptr || !may_wait(poll) || !waits_in(*loop, *poll)) continue;
    Wait wait{poll, find_releases(*loop, *poll, dominators)};
    if (!wait.releases.empty() && found.insert(loop).second) waits.push_back(std::move(wait));
  }
  // Inner and later loops go first, so that each poll's own loop is still the innermost one around it.
  llvm::sort(waits, [&](const Wait& a, const Wait& b) {
    const auto depth = [&](const Wait& wait) {
      return dominators.getNode(loops.getLoopFor(wait.poll->getParent())->getHeader())->getLevel();
    };
    return depth(a) > depth(b);
  });
  return waits;
}

}  // namespace

void enclose_critical_sections(Function& entry, Optimiser& optimiser) {
  if (none_of(polls_of(entry), may_wait)) return;
  removeUnreachableBlocks(entry);
  const SmallVector<Wait> waits = find_waits(entry);
  if (waits.empty()) return;
  for (const Wait& wait : waits)
    for (Instruction* release : wait.releases) release->getParent()->splitBasicBlock(release->getNextNode());
  optimiser.run(entry, "reg2mem");
  IRBuilder<> builder(&entry.front(), entry.front().getFirstNonPHIOrDbgOrAlloca());
  Value* const bytes =
      load_field(builder, emit(builder, Marker::context), offsetof(image::LaunchContext, dynamic_shared_bytes));
  Value* const zero = builder.CreateLShr(bytes, 31);
  for (const Wait& wait : waits) enclose(wait, zero);
  optimiser.run(entry, "mem2reg,simplifycfg<no-speculate-blocks>");
}

}  // namespace weft::compiler
