#include "compiler/optimise/branches.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/InlineAsm.h>

namespace weft::compiler {
namespace {

constexpr StringLiteral hidden_root = "weft_hidden_root", hidden_division = "weft_hidden_division";
constexpr std::size_t max_copied_block_size = 12;
constexpr unsigned max_copies = 4;
void hide(Instruction& operation) {
  const auto* const intrinsic = dyn_cast<IntrinsicInst>(&operation);
  const bool is_root = intrinsic != nullptr && intrinsic->getIntrinsicID() == Intrinsic::sqrt;
  if (!is_root && (operation.getOpcode() != Instruction::FDiv || isa<Constant>(operation.getOperand(1)))) return;
  Type* const type = operation.getType();
  if (operation.hasApproxFunc() || type->isVectorTy()) return;

  IRBuilder<> builder(&operation);
  const SmallVector<Value*> operands(operation.op_begin(), operation.op_begin() + (is_root ? 1 : 2));
  FunctionCallee callee = operation.getModule()->getOrInsertFunction(
      ((is_root ? hidden_root : hidden_division) + Twine(type->getTypeID())).str(),
      FunctionType::get(type, SmallVector<Type*>(operands.size(), type), false));
  auto& declaration = *cast<Function>(callee.getCallee());
  declaration.setDoesNotAccessMemory();
  declaration.setDoesNotThrow();
  declaration.setWillReturn();
  replace(operation, builder.CreateCall(callee, operands));
}

void reveal(CallInst& call) {
  IRBuilder<> builder(&call);
  if (callee_name(call).starts_with(hidden_root)) {
    replace(call, builder.CreateUnaryIntrinsic(Intrinsic::sqrt, call.getArgOperand(0)));
  } else if (callee_name(call).starts_with(hidden_division)) {
    replace(call, builder.CreateFDiv(call.getArgOperand(0), call.getArgOperand(1)));
  }
}

bool is_worth_copying(const BasicBlock& block) {
  return isa<PHINode>(block.front()) && block.size() <= max_copied_block_size &&
         !block.hasNPredecessorsOrMore(max_copies + 1) && none_of(block, IsaPred<CallInst>);
}

bool has_collective(const BasicBlock* block) {
  return any_of(*block,
                [](const Instruction& each) { return isa<CallInst>(each) && cast<CallInst>(each).isConvergent(); });
}

/// Gives an irreducible cycle a new header, to which only edges from outside or from after a collective lead. If a
/// thread took the back edge on its way from one entry to another, it would reach the collective one iteration after
/// the others. The function must have no phis.
void join_entries(const Cycle& cycle) {
  SetVector<BasicBlock*> leading(from_range, make_filter_range(cycle.getEntries(), std::not_fn(has_collective)));
  for (std::size_t i = 0; i < leading.size(); ++i)
    for (BasicBlock* next : successors(leading[i]))
      if (cycle.contains(next) && !has_collective(next)) leading.insert(next);

  Function& function = *cycle.getHeader()->getParent();
  IRBuilder<> builder(BasicBlock::Create(function.getContext(), "", &function));
  PHINode* const selector = builder.CreatePHI(builder.getInt32Ty(), 2);
  SwitchInst* const choice = builder.CreateSwitch(selector, cycle.getEntries().front());
  for (const auto [number, entry] : enumerate(cycle.getEntries())) {
    builder.SetInsertPoint(BasicBlock::Create(function.getContext(), "", &function));
    for (BasicBlock* from : to_vector(predecessors(entry)))
      if (from != selector->getParent() && !leading.contains(from))
        from->getTerminator()->replaceSuccessorWith(entry, builder.GetInsertBlock());
    builder.CreateBr(selector->getParent());
    selector->addIncoming(builder.getInt32(number), builder.GetInsertBlock());
    if (number != 0) choice->addCase(builder.getInt32(number), entry);
  }
}

/// Collects the outermost cycles that have several entries and a collective.
void find_cycles_to_join(const Cycle& cycle, SmallVectorImpl<const Cycle*>& found) {
  if (none_of(cycle.blocks(), has_collective)) return;
  if (!cycle.isReducible()) return found.push_back(&cycle);
  for (const Cycle* inner : cycle.children()) find_cycles_to_join(*inner, found);
}

}  // namespace

void hide_divisions(Function& function) {
  for (Instruction* instruction : all<Instruction>(function)) hide(*instruction);
}

void reveal_divisions(Function& function) {
  for (CallInst* call : all<CallInst>(function)) reveal(*call);
}

void split_returns(Function& function) {
  for (ReturnInst* last : all<ReturnInst>(function)) {
    BasicBlock& block = *last->getParent();
    if (!is_worth_copying(block)) continue;
    for (BasicBlock* from : to_vector(predecessors(&block))) {
      if (from->getSingleSuccessor() != &block) continue;
      ValueToValueMapTy values;
      for (PHINode& merge : block.phis()) values[&merge] = merge.getIncomingValueForBlock(from);
      block.removePredecessor(from, true);
      from->getTerminator()->eraseFromParent();
      for (const Instruction& instruction : make_range(block.getFirstNonPHIIt(), block.end())) {
        Instruction* const copy = instruction.clone();
        copy->insertInto(from, from->end());
        RemapInstruction(copy, values, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
        values[&instruction] = copy;
      }
    }
    if (pred_empty(&block)) DeleteDeadBlock(&block);
  }
}

void make_reducible(Function& function, Optimiser& optimiser) {
  if (function.isDeclaration()) return;
  ReversePostOrderTraversal<Function*> blocks(&function);
  if (!containsIrreducibleCFG<BasicBlock*>(blocks, LoopInfo(DominatorTree(function)))) return;
  // LLVM 22's fix-irreducible loses a phi's value on an edge that it does not redirect, so it gets no phis.
  optimiser.run(function, "lower-switch,reg2mem");
  CycleInfo cycles;
  cycles.compute(function);
  SmallVector<const Cycle*> with_collectives;
  for (const Cycle* cycle : cycles.toplevel_cycles()) find_cycles_to_join(*cycle, with_collectives);
  for (const Cycle* cycle : with_collectives) join_entries(*cycle);
  if (!with_collectives.empty()) optimiser.run(function, "lower-switch,reg2mem");
  optimiser.run(function, "fix-irreducible,mem2reg");
}

}  // namespace weft::compiler
