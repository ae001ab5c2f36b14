#include "compiler/targets/opencl/lockstep.hpp"

#include "compiler/passes/importer.hpp"
#include "compiler/passes/markers.hpp"

#include <llvm/ADT/PostOrderIterator.h>

namespace weft::compiler {
namespace {

void narrow_subgroups(Function& entry) {
  for (CallInst* call : all<CallInst>(entry)) {
    IRBuilder<> builder(call);
    switch (marker_of(*call).value_or(Marker::leave)) {
      case Marker::subgroup_size: replace(*call, builder.getInt32(1)); break;
      case Marker::subgroup_lane: replace(*call, builder.getInt32(0)); break;
      case Marker::subgroup_barrier: call->eraseFromParent(); break;
      case Marker::shuffle: replace(*call, call->getArgOperand(0)); break;
      case Marker::ballot: replace(*call, builder.CreateZExt(call->getArgOperand(0), call->getType())); break;
      default: break;
    }
  }
}

/// Whether paths that last passed different barriers join or return, other than to go round a loop.
bool skips_barrier(Function& entry) {
  DenseMap<const BasicBlock*, const BasicBlock*> last_barrier;
  SmallPtrSet<const BasicBlock*, 2> returning;
  for (const BasicBlock* block : ReversePostOrderTraversal<Function*>(&entry)) {
    SmallPtrSet<const BasicBlock*, 2> arriving;
    for (const BasicBlock* earlier : predecessors(block))
      if (last_barrier.contains(earlier)) arriving.insert(last_barrier[earlier]);
    if (arriving.size() > 1) return true;
    const bool waits = any_of(*block, [](const Instruction& each) { return marker_of(each) == Marker::barrier; });
    last_barrier[block] = waits || arriving.empty() ? block : *arriving.begin();
    if (isa<ReturnInst>(block->getTerminator())) returning.insert(last_barrier[block]);
  }
  return returning.size() > 1;
}

}  // namespace

std::unique_ptr<Module> copy_for_lockstep(Module& module, Optimiser& optimiser) {
  if (none_of(instructions(entry_of(module)), [](const Instruction& each) { return is_collective(each); }))
    return nullptr;
  std::unique_ptr<Module> copy = clone_kernel(module);
  Function& entry = entry_of(*copy);
  narrow_subgroups(entry);
  optimiser.run(entry, "sccp,instsimplify,simplifycfg<no-speculate-blocks>,adce");
  const bool may_fail = !calls_of(entry, Marker::leave).empty();
  return may_fail || skips_barrier(entry) ? std::move(copy) : nullptr;
}

}  // namespace weft::compiler
