#include "compiler/convergence/critical_sections.hpp"

#include "compiler/analysis/polling.hpp"
#include "compiler/convergence/uniformity.hpp"
#include "compiler/ir/builtins.hpp"
#include "contract/report.hpp"

namespace weft::compiler {
namespace {

using Blocks = SetVector<BasicBlock*>;

const Value* address_of(const Instruction& access) { return access.getOperand(isa<StoreInst>(access) ? 1 : 0); }

bool has_collective(const BasicBlock* block) {
  return any_of(*block, [](const Instruction& each) { return is_collective(each); });
}

/// Whether each turn of the loop gives the same value, even if it computes it again.
bool is_same_in_each_turn(const Value* value, const Loop& loop, unsigned depth = 8) {
  if (loop.isLoopInvariant(value)) return true;
  const auto& instruction = *cast<Instruction>(value);
  const auto* const load = dyn_cast<LoadInst>(value);
  return depth != 0 && !isa<PHINode>(value) &&
         (load != nullptr ? reads_constant_memory(*load) : !instruction.mayReadOrWriteMemory()) &&
         all_of(instruction.operand_values(),
                [&](const Value* operand) { return is_same_in_each_turn(operand, loop, depth - 1); });
}

/// A loop that probes a table or retries an update ends whatever the other threads do.
bool waits_in(const Loop& loop, const Instruction& poll) {
  const auto* const exchange = dyn_cast<AtomicCmpXchgInst>(&poll);
  return is_same_in_each_turn(address_of(poll), loop) &&
         (exchange == nullptr || is_same_in_each_turn(exchange->getCompareOperand(), loop)) &&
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

/// The blocks on the way from the nearest one that dominates all the `ends` to any of them. That one is the first.
Blocks blocks_up_to(ArrayRef<BasicBlock*> ends, const DominatorTree& dominators) {
  BasicBlock* start = ends.front();
  for (BasicBlock* end : ends) start = dominators.findNearestCommonDominator(start, end);
  Blocks section(from_range, std::array{start});
  section.insert_range(ends);
  for (std::size_t i = 1; i < section.size(); ++i) section.insert_range(predecessors(section[i]));
  return section;
}

/// The loop, and the code that leads to it or to a release that it would hold up. Empty if there is no such release.
Blocks find_section(const Wait& wait, const Loop& loop, const DominatorTree& dominators) {
  SmallVector<BasicBlock*> ends(loop.blocks());
  for (Instruction* release : wait.releases) {
    if (loop.contains(release) || dominators.dominates(release, loop.getHeader())) continue;
    ends.push_back(release->getParent());
    if (any_of(blocks_up_to(ends, dominators), has_collective)) ends.pop_back();
  }
  return ends.size() == loop.getNumBlocks() ? Blocks() : blocks_up_to(ends, dominators);
}

/// Makes the section one loop, which a thread leaves or goes round wherever it would have gone round a loop that waits.
/// Expects every value that outlives its block to be in a variable.
void enclose(const Wait& wait, Value* zero) {
  Function& function = *wait.poll->getFunction();
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  const Loop* const innermost = loops.getLoopFor(wait.poll->getParent());
  const Blocks section = find_section(wait, *innermost, dominators);
  if (section.empty()) return;

  // A thread's way is the number of a block: one to go on at in the next turn, or else one outside.
  Blocks ways(from_range, std::array{section.front()});
  SmallVector<std::pair<Instruction*, unsigned>> edges;
  for (const Loop* loop = innermost; loop != nullptr && section.contains(loop->getHeader());
       loop = loop->getParentLoop())
    ways.insert(loop->getHeader());
  const unsigned inner_ways = ways.size();
  for (BasicBlock* block : section) {
    for (const auto [index, next] : enumerate(successors(block))) {
      if (section.contains(next) && !(ways.contains(next) && dominators.dominates(next, block))) continue;
      ways.insert(next);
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
  for (const unsigned number : seq(1U, inner_ways)) resumption->addCase(builder.getInt32(number), ways[number]);

  builder.SetInsertPoint(latch);
  PHINode* const way = builder.CreatePHI(builder.getInt32Ty(), edges.size());
  resumed->addIncoming(way, latch);
  BasicBlock* const exit = new_block();
  builder.CreateCondBr(builder.CreateICmpULT(way, builder.getInt32(inner_ways)), header, exit);
  builder.SetInsertPoint(exit);
  SwitchInst* const choice = builder.CreateSwitch(way, ways.back());
  for (const unsigned number : seq<unsigned>(inner_ways, ways.size() - 1))
    choice->addCase(builder.getInt32(number), ways[number]);

  for (const auto& [branch, index] : edges) {
    builder.SetInsertPoint(new_block());
    way->addIncoming(builder.CreateXor(zero, find(ways, branch->getSuccessor(index)) - ways.begin()),
                     builder.GetInsertBlock());
    builder.CreateBr(latch);
    branch->setSuccessor(index, builder.GetInsertBlock());
  }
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
  // A section may start behind a collective, but not with one.
  for (CallInst* call : all<CallInst>(entry))
    if (is_collective(*call)) call->getParent()->splitBasicBlock(call->getParent()->getTerminator());
  optimiser.run(entry, "reg2mem");
  IRBuilder<> builder(&entry.front(), entry.front().getFirstNonPHIOrDbgOrAlloca());
  Value* const bytes =
      load_field(builder, emit(builder, Builtin::context), offsetof(image::LaunchContext, dynamic_shared_bytes));
  Value* const zero = builder.CreateLShr(bytes, 31);
  // The entry block, with the variables, stays outside every loop.
  entry.front().splitBasicBlock(builder.GetInsertPoint());
  for (const Wait& wait : waits) enclose(wait, zero);
  gather_allocas(entry);
  optimiser.run(entry, "mem2reg,simplifycfg<no-speculate-blocks>");
}

}  // namespace weft::compiler
