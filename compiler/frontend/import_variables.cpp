#include "compiler/frontend/import_variables.hpp"

#include "compiler/analysis/legality.hpp"
#include "compiler/frontend/local_statics.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/host_variables.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/source_location.hpp"
#include "compiler/lower/global_writes.hpp"

#include <llvm/Analysis/PostDominators.h>

namespace weft::compiler {
namespace {

EarlyRun judge_under(GlobalVariable* guard) {
  const std::optional<StaticInitialiser> initialiser =
      guard != nullptr ? StaticInitialiser::under(*guard) : std::nullopt;
  return initialiser ? judge_early_run(*initialiser) : EarlyRun::impossible;
}

StringRef reason_for(EarlyRun verdict) {
  switch (verdict) {
    case EarlyRun::impossible:
      return "its initialiser needs values that only a call has; call its function on the host first";
    case EarlyRun::noticeable:
      return "its initialiser threw, or has effects and is in code that a kernel might not reach; call its function on "
             "the host first";
    default: return "its initialiser threw an exception on the host";
  }
}

/// Returns the blocks that every call of `launched` passes before it returns, in it and in its callees.
DenseSet<const BasicBlock*> unconditional_blocks(Function& launched) {
  DenseSet<const BasicBlock*> blocks;
  SetVector<Function*> functions(from_range, std::array{&launched});
  for (std::size_t i = 0; i < functions.size(); ++i) {
    cantFail(functions[i]->materialize());
    const SmallVector<ReturnInst*> exits = all<ReturnInst>(*functions[i]);
    if (exits.empty()) continue;
    const DominatorTree dominators(*functions[i]);
    for (BasicBlock& block : *functions[i]) {
      if (!all_of(exits, [&](ReturnInst* exit) { return dominators.dominates(&block, exit->getParent()); })) continue;
      blocks.insert(&block);
      for (Instruction& instruction : block)
        if (const auto* call = dyn_cast<CallBase>(&instruction))
          if (auto* callee = dyn_cast<Function>(call->getCalledOperand()->stripPointerCastsAndAliases()))
            functions.insert(callee);
    }
  }
  return blocks;
}

/// Marks the constants whose values hold the address of `constant`, so that the kernel can use the host's instead.
void name_holders(Constant& constant, const Importer& importer) {
  for (User* user : constant.users()) {
    auto* const holder = dyn_cast<GlobalVariable>(user);
    if (holder != nullptr) {
      const GlobalVariable* const original = importer.source_of(*holder);
      if (original == nullptr || holder->hasAttribute(host_symbol_attribute)) continue;
      holder->addAttribute(host_symbol_attribute, original->getName());
    }
    if (auto* outer = dyn_cast<Constant>(user)) name_holders(*outer, importer);
  }
}

/// Whether a `thread_local` has a first value that a kernel can copy. A guard does not count, so a variable whose
/// initialiser must run is refused through its guard.
bool starts_as_constant(const GlobalVariable& variable) {
  return variable.hasDefinitiveInitializer() && !variable.getInitializer()->needsRelocation() &&
         !variable.getName().starts_with("_ZGV") && !variable.getName().starts_with("__tls_guard");
}

}  // namespace

void skip_static_initialisers(Function& function, const Importer& importer) {
  bool has_skipped = false;
  for (LoadInst* load : all<LoadInst>(function)) {
    const std::optional<StaticInitialiser> initialiser = StaticInitialiser::at(*load);
    GlobalVariable* const guard = initialiser ? importer.source_of(initialiser->guard()) : nullptr;
    if (guard == nullptr || guard->isThreadLocal()) continue;
    has_skipped = true;
    auto* const branch = cast<BranchInst>(load->getParent()->getTerminator());
    load->setAtomic(AtomicOrdering::NotAtomic);
    const EarlyRun verdict = judge_under(guard);
    if (verdict == EarlyRun::harmless) {
      replace(*load, ConstantInt::get(load->getType(), 1));
      branch->setCondition(ConstantInt::getFalse(function.getContext()));
      continue;
    }
    IRBuilder<> builder(BasicBlock::Create(function.getContext(), "", &function));
    builder.SetCurrentDebugLocation(branch->getDebugLoc());
    const std::string what = "the static variable '" + demangle(guarded_symbol_of(guard->getName())) + "' has no value";
    emit(builder, Builtin::fail, {builder.CreateGlobalString(what), builder.CreateGlobalString(reason_for(verdict))});
    builder.CreateUnreachable();
    branch->setSuccessor(0, builder.GetInsertBlock());
  }
  if (has_skipped) drop_dead_branches(function);
}

void fail_at_library_writes(Function& function, const Importer& importer) {
  const DISubprogram* const source = function.getSubprogram();
  if (source == nullptr || is_user_code(*source, function.getName())) return;
  std::optional<PostDominatorTree> post_dominators;
  SmallVector<std::pair<WeakVH, const GlobalVariable*>> writes;
  for (Instruction& instruction : instructions(function)) {
    const Use* const address = written_address(instruction);
    const auto* const variable = address != nullptr ? dyn_cast<GlobalVariable>(getUnderlyingObject(*address)) : nullptr;
    if (variable == nullptr || !variable->hasAttribute(mutable_attribute) || !is_plain_data(*variable) ||
        importer.source_of(*variable)->isThreadLocal())
      continue;
    if (!post_dominators) post_dominators.emplace(function);
    if (!post_dominators->dominates(instruction.getParent(), &function.front()))
      writes.emplace_back(&instruction, variable);
  }
  for (const auto& [write, variable] : writes) {
    if (write == nullptr) continue;
    IRBuilder<> builder(cast<Instruction>(write));
    emit_write_failure(builder, variable->getName());
    changeToUnreachable(cast<Instruction>(write));
  }
  if (!writes.empty()) removeUnreachableBlocks(function);
}

void describe_host_variables(Module& module, const Importer& importer, Function& launched) {
  std::optional<DenseSet<const BasicBlock*>> unconditional;
  const auto is_always_reached = [&](GlobalVariable& guard) {
    if (!unconditional) unconditional = unconditional_blocks(launched);
    return any_of(guard.users(), [&](User* user) {
      return isa<LoadInst>(user) && unconditional->contains(cast<LoadInst>(user)->getParent());
    });
  };
  for (GlobalVariable& copy : module.globals()) {
    GlobalVariable* const original = importer.source_of(copy);
    if (original == nullptr || !copy.isDeclaration() || copy.use_empty() || !is_plain_data(copy)) continue;
    if (original->hasAttribute(const_attribute)) copy.addAttribute(const_attribute);
    if (original->isThreadLocal()) {
      copy.addAttribute(thread_local_attribute);
      if (starts_as_constant(*original)) {
        copy.setInitializer(original->getInitializer());
        copy.setLinkage(GlobalValue::InternalLinkage);
      }
      continue;
    }
    name_holders(copy, importer);
    const StringRef symbol = original->getName();
    if (is_local_guard(symbol)) {
      const EarlyRun verdict = judge_under(original);
      if (verdict == EarlyRun::may_throw || (verdict == EarlyRun::noticeable && is_always_reached(*original)))
        copy.addAttribute(initialiser_attribute, symbol);
    } else if (symbol.starts_with("_ZZ")) {
      const std::string guard = guard_symbol_of(symbol);
      if (judge_under(original->getParent()->getNamedGlobal(guard)) == EarlyRun::harmless)
        copy.addAttribute(initialiser_attribute, guard);
    }
  }
}

}  // namespace weft::compiler
