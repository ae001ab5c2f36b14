#include "compiler/convergence/critical_sections.hpp"

#include "compiler/analysis/polling.hpp"
#include "compiler/convergence/uniformity.hpp"
#include "compiler/ir/builtins.hpp"
#include "contract/report.hpp"

#include <llvm/IR/InlineAsm.h>

namespace weft::compiler {
namespace {

using Blocks = SetVector<BasicBlock*>;

const Value* address_of(const Instruction& access) { return access.getOperand(isa<StoreInst>(access) ? 1 : 0); }

bool has_collective(const BasicBlock* block) {
  return any_of(*block, [](const Instruction& each) {
    const auto* const call = dyn_cast<CallInst>(&each);
    return is_collective(each) || (call != nullptr && call->isInlineAsm() &&
                                   cast<InlineAsm>(call->getCalledOperand())->getAsmString().contains(".sync"));
  });
}

/// Whether `value` is the same in each iteration of the loop, even if the loop recomputes it.
bool is_invariant(const Value* value, const Loop& loop, unsigned depth = 8) {
  if (loop.isLoopInvariant(value)) return true;
  const auto& instruction = *cast<Instruction>(value);
  const auto* const load = dyn_cast<LoadInst>(value);
  return depth != 0 && !isa<PHINode>(value) &&
         (load != nullptr ? reads_constant_memory(*load) : !instruction.mayReadOrWriteMemory()) &&
         all_of(instruction.operand_values(),
                [&](const Value* operand) { return is_invariant(operand, loop, depth - 1); });
}

/// Whether the loop spins on `poll` until another thread writes. A loop that probes a table or retries an update does
/// not: it ends whatever the other threads do.
bool waits_in(const Loop& loop, const Instruction& poll) {
  const auto* const exchange = dyn_cast<AtomicCmpXchgInst>(&poll);
  return is_invariant(address_of(poll), loop) &&
         (exchange == nullptr || is_invariant(exchange->getCompareOperand(), loop)) &&
         none_of(loop.blocks(), has_collective);
}

/// An instruction that a loop polls with, and the writes that may end another thread's wait there.
struct Wait {
  Instruction* poll;
  SmallVector<Instruction*> releases;
};

SmallVector<Instruction*> find_releases(Instruction& poll) {
  SmallVector<Instruction*> to_address, to_object;
  for (Instruction& write : instructions(*poll.getFunction())) {
    if (!isa<StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(write) || !(write.isAtomic() || write.isVolatile())) continue;
    if (&write != &poll && address_of(write) == address_of(poll)) to_address.push_back(&write);
    if (getUnderlyingObject(address_of(write)) == getUnderlyingObject(address_of(poll))) to_object.push_back(&write);
  }
  return to_address.empty() ? to_object : to_address;
}

/// Returns the blocks on the paths from the nearest common dominator of `ends` to any of them, with that dominator
/// first.
Blocks blocks_up_to(ArrayRef<BasicBlock*> ends, const DominatorTree& dominators) {
  BasicBlock* start = ends.front();
  for (BasicBlock* end : ends) start = dominators.findNearestCommonDominator(start, end);
  Blocks section(from_range, std::array{start});
  section.insert_range(ends);
  for (std::size_t i = 1; i < section.size(); ++i) section.insert_range(predecessors(section[i]));
  return section;
}

/// Returns the loop's blocks, and those on the paths to the loop or to a release that the loop would delay. Empty if
/// there is no such release.
Blocks find_section(const Wait& wait, const Loop& loop, const DominatorTree& dominators) {
  SmallVector<BasicBlock*> ends(loop.blocks());
  for (Instruction* release : wait.releases) {
    if (loop.contains(release) || dominators.dominates(release, loop.getHeader())) continue;
    ends.push_back(release->getParent());
    if (any_of(blocks_up_to(ends, dominators), has_collective)) ends.pop_back();
  }
  return ends.size() == loop.getNumBlocks() ? Blocks() : blocks_up_to(ends, dominators);
}

/// Makes the conditions of the branches seem to change in each iteration of the loop. They may test a first try for the
/// lock from before the loop, and an optimiser would otherwise give its winner and its losers a loop each.
void prevent_unswitching(ArrayRef<BranchInst*> branches, BasicBlock& header, BasicBlock& latch, Value* zero) {
  if (branches.empty()) return;
  PHINode* const varying = PHINode::Create(zero->getType(), 2, "", header.begin());
  Value* const next = IRBuilder<>(latch.getTerminator()).CreateAdd(varying, zero);
  for (BasicBlock* from : predecessors(&header)) varying->addIncoming(from == &latch ? next : zero, from);
  for (BranchInst* branch : branches) {
    IRBuilder<> builder(branch);
    branch->setCondition(builder.CreateXor(branch->getCondition(), builder.CreateIsNotNull(varying)));
  }
}

/// Wraps the critical section in one loop, whose latch replaces the back edges of the spin loops inside. Every value
/// that outlives its block must be in a variable.
void enclose(const Wait& wait, Value* zero) {
  Function& function = *wait.poll->getFunction();
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  const Loop* const innermost = loops.getLoopFor(wait.poll->getParent());
  const Blocks section = find_section(wait, *innermost, dominators);
  if (section.empty()) return;

  // Each thread records its destination as an index: a block to resume at in the next iteration, or a block outside the
  // section.
  Blocks destinations(from_range, std::array{section.front()});
  SmallVector<std::pair<Instruction*, unsigned>> edges;
  for (const Loop* loop = innermost; loop != nullptr && section.contains(loop->getHeader());
       loop = loop->getParentLoop())
    destinations.insert(loop->getHeader());
  const unsigned inner_destinations = destinations.size();
  SmallVector<BranchInst*> before_waiting;
  for (BasicBlock* block : section)
    if (auto* branch = dyn_cast<BranchInst>(block->getTerminator());
        branch != nullptr && branch->isConditional() && dominators.properlyDominates(block, destinations.back()))
      before_waiting.push_back(branch);
  for (BasicBlock* block : section) {
    for (const auto [index, next] : enumerate(successors(block))) {
      if (section.contains(next) && !(destinations.contains(next) && dominators.dominates(next, block))) continue;
      destinations.insert(next);
      edges.emplace_back(block->getTerminator(), index);
    }
  }

  const auto new_block = [&] { return BasicBlock::Create(function.getContext(), "", &function); };
  BasicBlock *const header = new_block(), *const latch = new_block();
  IRBuilder<> builder(header);
  PHINode* const resumed = builder.CreatePHI(builder.getInt32Ty(), 2);
  for (BasicBlock* from : Blocks(from_range, predecessors(section.front()))) {
    if (section.contains(from)) continue;
    for ([[maybe_unused]] const auto edge : seq(count(successors(from), section.front())))
      resumed->addIncoming(builder.getInt32(0), from);
    from->getTerminator()->replaceSuccessorWith(section.front(), header);
  }
  SwitchInst* const resumption = builder.CreateSwitch(resumed, section.front());
  for (const unsigned number : seq(1U, inner_destinations))
    resumption->addCase(builder.getInt32(number), destinations[number]);

  builder.SetInsertPoint(latch);
  PHINode* const destination = builder.CreatePHI(builder.getInt32Ty(), edges.size());
  resumed->addIncoming(destination, latch);
  BasicBlock* const exit = new_block();
  builder.CreateCondBr(builder.CreateICmpULT(destination, builder.getInt32(inner_destinations)), header, exit);
  builder.SetInsertPoint(exit);
  SwitchInst* const choice = builder.CreateSwitch(destination, destinations.back());
  for (const unsigned number : seq<unsigned>(inner_destinations, destinations.size() - 1))
    choice->addCase(builder.getInt32(number), destinations[number]);

  for (const auto& [branch, index] : edges) {
    builder.SetInsertPoint(new_block());
    destination->addIncoming(
        builder.CreateXor(zero, find(destinations, branch->getSuccessor(index)) - destinations.begin()),
        builder.GetInsertBlock());
    builder.CreateBr(latch);
    branch->setSuccessor(index, builder.GetInsertBlock());
  }
  prevent_unswitching(before_waiting, *header, *latch, zero);
}

SmallVector<Wait> find_waits(Function& entry) {
  const DominatorTree dominators(entry);
  const LoopInfo loops(dominators);
  SmallVector<Wait> waits;
  for (Instruction* poll : polls_of(entry)) {
    const Loop* const loop = loops.getLoopFor(poll->getParent());
    if (loop == nullptr || !may_wait(poll) || !waits_in(*loop, *poll)) continue;
    Wait wait{poll, find_releases(*poll)};
    if (!wait.releases.empty()) waits.push_back(std::move(wait));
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
  // A section may start just after a collective, but must not contain one.
  for (CallInst* call : all<CallInst>(entry))
    if (is_collective(*call)) call->getParent()->splitBasicBlock(call->getParent()->getTerminator());
  optimiser.run(entry, "reg2mem");
  IRBuilder<> builder(&entry.front(), entry.front().getFirstNonPHIOrDbgOrAlloca());
  Value* const bytes =
      load_field(builder, emit(builder, Builtin::context), offsetof(image::LaunchContext, dynamic_shared_bytes));
  // To an optimiser this may be any small number. One that is only 0 or 1 would let it decide some tests of the latch,
  // and so make a waiting loop of its own again.
  Value* const sign = builder.CreateAShr(bytes, 31);
  Value* const zero = builder.CreateAnd(sign, builder.CreateAnd(bytes, INT32_MAX));
  // The entry block, with the variables, stays outside every loop.
  entry.front().splitBasicBlock(builder.GetInsertPoint());
  for (const Wait& wait : waits) {
    // A section may take in the loop that an earlier one became, with its phis.
    if (&wait != waits.begin()) optimiser.run(entry, "reg2mem");
    enclose(wait, zero);
  }
  gather_allocas(entry);
  optimiser.run(entry, "mem2reg,simplifycfg<no-speculate-blocks>");
}

}  // namespace weft::compiler
