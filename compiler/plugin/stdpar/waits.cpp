#include "compiler/plugin/stdpar/waits.hpp"

#include <llvm/IR/CFG.h>

namespace weft::compiler {
namespace {

constexpr StringLiteral settle_symbol = "_ZN4weft6detail3abi6settleEv",
                        read_symbol = "_ZN4weft6detail3abi15settle_for_readEPKv",
                        write_symbol = "_ZN4weft6detail3abi16settle_for_writeEPKv",
                        offload_prefix = "_ZN4weft6detail6stdpar7offloadI";

bool offloads(const Instruction& instruction) {
  const auto* const call = dyn_cast<CallBase>(&instruction);
  return call != nullptr && callee_name(*call).starts_with(offload_prefix);
}

bool may_be_on_heap(const Value* address) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(address, objects);
  return !all_of(objects, IsaPred<AllocaInst, GlobalVariable>);
}

/// Whether pending work may stay pending over the instruction, once its addresses have been checked.
bool can_be_passed(const Instruction& instruction) {
  if (instruction.isAtomic() || instruction.isVolatile()) return false;
  if (isa<LoadInst, StoreInst, MemIntrinsic, BranchInst, SwitchInst>(instruction) || offloads(instruction)) return true;
  if (const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction); intrinsic && intrinsic->isAssumeLikeIntrinsic())
    return true;
  return !instruction.isTerminator() && !instruction.mayReadOrWriteMemory() && !instruction.mayHaveSideEffects();
}

class WaitMover {
 public:
  WaitMover(Function& function, Function& settle) : settle_(settle), dominators_(function), loops_(dominators_) {
    SmallVector<BasicBlock*> pending;
    for (Instruction& instruction : instructions(function))
      if (offloads(instruction)) pending.push_back(instruction.getParent());
    for (const BasicBlock* block : pending)
      for (const Loop* loop = loops_.getLoopFor(block); loop != nullptr; loop = loop->getParentLoop())
        offloading_loops_.insert(loop);
    while (!pending.empty())
      for (BasicBlock* earlier : predecessors(pending.pop_back_val()))
        if (leads_to_offload_.insert(earlier).second) pending.push_back(earlier);
  }

  void move(ArrayRef<CallInst*> waits) {
    for (CallInst* wait : waits) follow(*wait->getNextNode());
    for (Instruction* stop : stops_) IRBuilder<>(stop).CreateCall(&settle_);
    for (CallInst* wait : waits) wait->eraseFromParent();
    for (Instruction* access : accesses_) check_addresses(*access);
  }

 private:
  /// Finds what may run while work is pending, from `first` on.
  void follow(Instruction& first) {
    for (SmallVector<Instruction*> pending{&first}; !pending.empty();) {
      Instruction* const instruction = pending.pop_back_val();
      if (!passed_.insert(instruction).second) continue;
      BasicBlock* const block = instruction->getParent();
      if (!can_be_passed(*instruction) || !is_worth_passing(*instruction)) {
        // What comes after another wait is followed from there.
        if (!is_wait(*instruction)) stops_.insert(instruction);
      } else if (instruction->isTerminator()) {
        for (BasicBlock* next : successors(block)) pending.push_back(&*next->getFirstInsertionPt());
      } else {
        if (isa<LoadInst, StoreInst, MemIntrinsic>(instruction)) accesses_.push_back(instruction);
        pending.push_back(instruction->getNextNode());
      }
    }
  }

  bool is_wait(const Instruction& instruction) const {
    return isa<CallInst>(instruction) && callee_of(cast<CallInst>(instruction)) == &settle_;
  }

  bool is_worth_passing(Instruction& instruction) const {
    BasicBlock* const block = instruction.getParent();
    if (!leads_to_offload_.contains(block))
      return any_of(make_range(instruction.getIterator(), block->end()), offloads);
    return !instruction.isTerminator() || all_of(successors(block), [&](const BasicBlock* next) {
      const Loop* const loop = loops_.getLoopFor(next);
      return loop == nullptr || offloading_loops_.contains(loop);
    });
  }

  static void check_addresses(Instruction& access) {
    IRBuilder<> builder(&access);
    const auto check = [&](StringRef symbol, Value* address) {
      if (!may_be_on_heap(address)) return;
      const FunctionCallee callee =
          access.getModule()->getOrInsertFunction(symbol, builder.getVoidTy(), builder.getPtrTy());
      builder.CreateCall(callee, builder.CreateAddrSpaceCast(address, builder.getPtrTy()))->setDoesNotThrow();
    };
    if (auto* copy = dyn_cast<MemTransferInst>(&access)) check(read_symbol, copy->getRawSource());
    if (auto* block = dyn_cast<MemIntrinsic>(&access)) return check(write_symbol, block->getRawDest());
    check(isa<LoadInst>(access) ? read_symbol : write_symbol, getLoadStorePointerOperand(&access));
  }

  Function& settle_;
  const DominatorTree dominators_;
  const LoopInfo loops_;
  SmallPtrSet<const Loop*, 8> offloading_loops_;
  SmallPtrSet<const BasicBlock*, 16> leads_to_offload_;  ///< the blocks after whose end an offloaded call may come
  SmallPtrSet<Instruction*, 32> passed_;
  SetVector<Instruction*> stops_;
  SmallVector<Instruction*> accesses_;
};

}  // namespace

bool defer_waits(Module& host) {
  Function* const settle = host.getFunction(settle_symbol);
  if (settle == nullptr) return false;
  MapVector<Function*, SmallVector<CallInst*>> waits;
  for (User* user : settle->users())
    if (auto* wait = dyn_cast<CallInst>(user); wait != nullptr && !wait->getFunction()->hasOptNone())
      waits[wait->getFunction()].push_back(wait);
  for (const auto& [function, calls] : waits) WaitMover(*function, *settle).move(calls);
  return true;
}

}  // namespace weft::compiler
