#include "compiler/targets/cpu/failure_paths.hpp"

#include "compiler/analysis/failure_checks.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/objects.hpp"

#include <llvm/Transforms/Utils/ValueMapper.h>

namespace weft::compiler {
namespace {

constexpr StringLiteral failure_attribute = "weft.failure_path";

struct Outlined {
  Function* function = nullptr;
  SetVector<Value*> inputs;  ///< its parameters after those for the first block's phis
};

/// Copies all blocks that `start` reaches into a new cold function, in which `thread_exit` returns. Its parameters are
/// the phis of `start`, and then the values that the region uses from outside.
Outlined outline(BasicBlock& start) {
  const SetVector<BasicBlock*> region(from_range, depth_first(&start));
  Outlined outlined;
  for (BasicBlock* block : region) {
    for (Instruction& instruction : *block) {
      for (const Use& use : instruction.operands()) {
        const auto* const merge = dyn_cast<PHINode>(&instruction);
        if (merge != nullptr && !region.contains(merge->getIncomingBlock(use))) continue;
        auto* const definition = dyn_cast<Instruction>(use);
        const auto* const variable = dyn_cast<GlobalVariable>(use);
        if (isa<Argument>(use) || (definition != nullptr && !region.contains(definition->getParent())) ||
            (variable != nullptr && variable->getAddressSpace() == shared_space))
          outlined.inputs.insert(use);
      }
    }
  }

  SmallVector<Type*> types = map_to_vector(start.phis(), [](const PHINode& merge) { return merge.getType(); });
  const unsigned phis = types.size();
  for (const Value* input : outlined.inputs) types.push_back(input->getType());
  Function& function = *Function::Create(FunctionType::get(Type::getVoidTy(start.getContext()), types, false),
                                         GlobalValue::InternalLinkage, "", start.getModule());
  for (const Attribute::AttrKind kind : {Attribute::Cold, Attribute::NoInline, Attribute::NoUnwind})
    function.addFnAttr(kind);
  function.addFnAttr(failure_attribute);
  outlined.function = &function;

  BasicBlock* const entry = BasicBlock::Create(start.getContext(), "", &function);
  ValueToValueMapTy copies;
  for (const auto [index, input] : enumerate(outlined.inputs)) copies[input] = function.getArg(phis + index);
  for (BasicBlock* block : region) {
    BasicBlock* const copy = CloneBasicBlock(block, copies, "", &function);
    copies[block] = copy;
    for (PHINode& merge : copy->phis())
      merge.removeIncomingValueIf([&](unsigned index) { return !region.contains(merge.getIncomingBlock(index)); },
                                  false);
  }
  for (Instruction& instruction : instructions(function))
    RemapInstruction(&instruction, copies, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
  // The caller's variables are only pointers here.
  for (LifetimeIntrinsic* marker : all<LifetimeIntrinsic>(function)) marker->eraseFromParent();
  auto* const first = cast<BasicBlock>(copies[&start]);
  for (const auto [index, merge] : enumerate(first->phis())) merge.addIncoming(function.getArg(index), entry);
  BranchInst::Create(first, entry);
  for (CallInst* thread_exit_call : calls_of(function, Builtin::thread_exit)) {
    BasicBlock* const block = thread_exit_call->getParent();
    changeToUnreachable(thread_exit_call);
    ReplaceInstWithInst(block->getTerminator(), ReturnInst::Create(start.getContext()));
  }
  return outlined;
}

}  // namespace

void outline_failure_paths(Function& function) {
  if (calls_of(function, Builtin::thread_exit).empty()) return;
  expand_constant_expressions(function);
  // Each `thread_exit` gets a block of its own, after any wait and after the entry's builtins.
  for (CallInst* thread_exit_call : calls_of(function, Builtin::thread_exit))
    thread_exit_call->getParent()->splitBasicBlock(thread_exit_call);
  const auto failing =
      blocks_that_reach(function, [](const Instruction& last) { return builtin_of(last) == Builtin::thread_exit; });
  const auto continuing = blocks_that_reach(function, [](const Instruction& instruction) {
    return isa<ReturnInst>(instruction) || instruction.getParent()->isEntryBlock() ||
           (builtin_of(instruction) && builtin_of(instruction) != Builtin::thread_exit);
  });
  const auto always_fails = [&](BasicBlock* block) { return failing.contains(block) && !continuing.contains(block); };

  // All copies are made before any edge changes.
  SmallVector<std::pair<BranchInst*, unsigned>> edges;
  DenseMap<BasicBlock*, Outlined> paths;
  for (BranchInst* branch : all<BranchInst>(function)) {
    for (const unsigned index : seq(branch->getNumSuccessors())) {
      BasicBlock* const to = branch->getSuccessor(index);
      if (always_fails(branch->getParent()) || !always_fails(to)) continue;
      edges.emplace_back(branch, index);
      if (!paths.contains(to)) paths[to] = outline(*to);
    }
  }
  for (const auto& [branch, index] : edges) {
    BasicBlock *const from = branch->getParent(), *const to = branch->getSuccessor(index);
    auto arguments =
        map_to_vector(to->phis(), [&](const PHINode& merge) { return merge.getIncomingValueForBlock(from); });
    append_range(arguments, paths[to].inputs);
    IRBuilder<> builder(BasicBlock::Create(function.getContext(), "", &function));
    builder.CreateCall(paths[to].function, arguments);
    BasicBlock* const other = branch->isConditional() ? branch->getSuccessor(1 - index) : nullptr;
    if (other != nullptr && continuing.contains(other)) {
      builder.CreateBr(other);
      for (PHINode& merge : other->phis())
        merge.addIncoming(merge.getIncomingValueForBlock(from), builder.GetInsertBlock());
    } else {
      builder.CreateRetVoid();
    }
    branch->setSuccessor(index, builder.GetInsertBlock());
  }
  removeUnreachableBlocks(function);
}

bool is_failure_path(const Function& function) { return function.hasFnAttribute(failure_attribute); }

void stop_after_failures(Function& function, function_ref<void(IRBuilderBase&)> stop) {
  // Each path is called from one place, since every call costs the register allocator time for each live value.
  DenseMap<Function*, BasicBlock*> shared_calls;
  for (CallInst* call : all<CallInst>(function)) {
    Function* const path = callee_of(*call);
    if (path == nullptr || !is_failure_path(*path)) continue;
    BasicBlock*& shared = shared_calls[path];
    if (shared == nullptr) {
      IRBuilder<> builder(shared = BasicBlock::Create(function.getContext(), "", &function));
      builder.CreateCall(path, map_to_vector(path->args(), [&](const Argument& parameter) -> Value* {
                           return builder.CreatePHI(parameter.getType(), 0);
                         }));
      stop(builder);
    }
    BasicBlock* const block = call->getParent();
    block->splitBasicBlock(call->getNextNode());
    block->getTerminator()->setSuccessor(0, shared);
    for (const auto [merge, argument] : zip(shared->phis(), call->args())) merge.addIncoming(argument, block);
    call->eraseFromParent();
  }
  removeUnreachableBlocks(function);
}

}  // namespace weft::compiler
