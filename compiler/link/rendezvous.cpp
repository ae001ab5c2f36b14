#include "compiler/link/rendezvous.hpp"

#include "compiler/ir/builtins.hpp"

namespace weft::compiler {
namespace {

/// One loop around the machine's own, and the switch that follows the loop inside it.
struct Level {
  BasicBlock* head;
  SwitchInst* choice;
};

/// Returns the blocks with collectives, each of which then holds nothing before its first one.
SmallVector<BasicBlock*> split_before_collectives(Function& machine) {
  SmallVector<BasicBlock*> blocks;
  for (BasicBlock* block : to_vector(make_pointer_range(machine))) {
    const auto first = find_if(*block, [](const Instruction& each) { return is_collective(each); });
    if (first != block->end()) blocks.push_back(block->splitBasicBlock(first));
  }
  return blocks;
}

}  // namespace

void add_rendezvous(Function& machine, BasicBlock& head, Optimiser& optimiser) {
  const SmallVector<BasicBlock*> meetings = split_before_collectives(machine);
  if (meetings.empty()) return;
  for (BasicBlock* meeting : meetings) meeting->splitBasicBlock(meeting->getTerminator());
  optimiser.run(machine, "reg2mem");

  BasicBlock& start = machine.front();
  IRBuilder<> builder(&start, start.begin());
  AllocaInst* const resume = builder.CreateAlloca(builder.getInt32Ty());
  const auto new_block = [&] { return BasicBlock::Create(machine.getContext(), "", &machine); };
  const auto switch_in = [&](BasicBlock* block, BasicBlock* otherwise) {
    builder.SetInsertPoint(block);
    return builder.CreateSwitch(builder.CreateLoad(builder.getInt32Ty(), resume), otherwise);
  };
  const auto redirect = [&](BasicBlock& from, BasicBlock* old_target, unsigned number, BasicBlock* target) {
    builder.SetInsertPoint(from.getTerminator());
    builder.CreateStore(builder.getInt32(number), resume);
    from.getTerminator()->replaceSuccessorWith(old_target, target);
  };

  const SmallVector<BasicBlock*> sources(predecessors(&head));
  SwitchInst* const resumption = switch_in(new_block(), &head);
  BasicBlock* const nowhere = new_block();
  IRBuilder<>(nowhere).CreateUnreachable();
  const Level group{new_block(), switch_in(new_block(), nowhere)};
  const Level subgroup{new_block(), switch_in(new_block(), group.choice->getParent())};
  IRBuilder<>(group.head).CreateBr(subgroup.head);
  IRBuilder<>(subgroup.head).CreateBr(resumption->getParent());
  for (BasicBlock* source : sources)
    redirect(*source, &head, 0, source == &start ? group.head : resumption->getParent());

  for (const auto [index, meeting] : enumerate(meetings)) {
    const unsigned number = index + 1;
    const Level& level =
        any_of(*meeting, [](const Instruction& each) { return is_group_barrier(each); }) ? group : subgroup;
    BasicBlock* const rest = meeting->getSingleSuccessor();
    redirect(*meeting->getSinglePredecessor(), meeting, number, subgroup.choice->getParent());
    level.choice->addCase(builder.getInt32(number), meeting);
    redirect(*meeting, rest, number, level.head);
    resumption->addCase(builder.getInt32(number), rest);
  }
}

}  // namespace weft::compiler
