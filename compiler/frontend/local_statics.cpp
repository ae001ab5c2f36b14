#include "compiler/frontend/local_statics.hpp"

#include "compiler/ir/host_variables.hpp"
#include "compiler/ir/math_functions.hpp"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/InlineAsm.h>

namespace weft::compiler {
namespace {

/// Returns the blocks that control reaches from `first` without an exception, and without passing `stop`.
SetVector<BasicBlock*> blocks_from(BasicBlock& first, const BasicBlock* stop) {
  SetVector<BasicBlock*> blocks(from_range, std::array{&first});
  for (std::size_t i = 0; i < blocks.size(); ++i)
    for (BasicBlock* next : successors(blocks[i]))
      if (next != stop && !next->isEHPad()) blocks.insert(next);
  return blocks;
}

/// Whether the blocks use no value that the rest of their function computes or stores.
bool is_self_contained(const SetVector<BasicBlock*>& blocks) {
  Function& function = *blocks.front()->getParent();
  const SetVector<BasicBlock*> usual = blocks_from(function.front(), nullptr);
  const auto is_outside = [&](User* user) {
    BasicBlock* const block = cast<Instruction>(user)->getParent();
    return usual.contains(block) && !blocks.contains(block);
  };
  const auto comes_from_outside = [&](Value* value) {
    if (const auto* variable = dyn_cast<AllocaInst>(value))
      return !variable->isStaticAlloca() || any_of(value->users(), is_outside);
    return isa<Argument>(value) || (isa<Instruction>(value) && is_outside(cast<User>(value)));
  };
  for (BasicBlock* block : blocks)
    for (Instruction& instruction : *block)
      if (any_of(instruction.operand_values(), comes_from_outside)) return false;
  return true;
}

bool is_mathematical(const Function& callee) {
  if (callee.arg_empty() || !callee.getArg(0)->getType()->isFloatingPointTy()) return false;
  const StringRef name = callee.getName();
  LibFunc known{};
  return find_math_function(name) || (name.ends_with("l") && find_math_function(name.drop_back())) ||
         TargetLibraryInfoImpl(callee.getParent()->getTargetTriple()).getLibFunc(callee, known);
}

/// Whether nobody can tell when a function that has no body here was called.
bool is_unnoticeable(const Function& callee) {
  const StringRef name = callee.getName();
  if (callee.isIntrinsic() || callee.onlyReadsMemory() || name.starts_with("__cxa_guard_") || name.starts_with("_Zn") ||
      name.starts_with("_Zd") || is_mathematical(callee))
    return true;
  return is_contained({"__cxa_atexit", "__errno_location", "__error", "malloc", "calloc", "free", "memcpy", "memmove",
                       "memset", "memcmp", "strlen", "sysconf", "getauxval", "getpagesize"},
                      name);
}

/// Whether the call is of assembly that only computes, or that asks what the processor can do.
bool is_unnoticeable_assembly(const CallBase& call) {
  const auto* const assembly = dyn_cast<InlineAsm>(call.getCalledOperand());
  if (assembly == nullptr || assembly->getConstraintString().contains("~{memory}")) return false;
  return !assembly->hasSideEffects() || assembly->getAsmString().contains("cpuid") ||
         assembly->getAsmString().contains("xgetbv");
}

/// Searches an initialiser and all that it calls for effects.
class EffectFinder {
 public:
  explicit EffectFinder(std::string variable) : variable_(std::move(variable)) {}

  EarlyRun judge(ArrayRef<BasicBlock*> blocks) {
    for (BasicBlock* block : blocks) inspect(*block);
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows during the loop
    for (std::size_t i = 0; i < callees_.size(); ++i) inspect(*callees_[i]);
    return verdict_;
  }

 private:
  void note(EarlyRun found) { verdict_ = std::min(verdict_, found); }

  /// What a function does on its way to a `throw` counts as part of the `throw`.
  void inspect(Function& function) {
    cantFail(function.materialize());
    SetVector<BasicBlock*> returning;
    for (ReturnInst* exit : all<ReturnInst>(function)) returning.insert(exit->getParent());
    for (std::size_t i = 0; i < returning.size(); ++i) returning.insert_range(predecessors(returning[i]));
    for (BasicBlock* block : blocks_from(function.front(), nullptr))
      returning.contains(block) ? inspect(*block) : note(EarlyRun::may_throw);
  }

  void inspect(BasicBlock& block) {
    for (Instruction& instruction : block) {
      if (instruction.hasMetadata(LLVMContext::MD_nosanitize)) continue;  // It belongs to a sanitizer's check.
      for (Value* operand : instruction.operand_values())
        if (auto* constant = dyn_cast<Constant>(operand)) inspect(*constant);
      if (const auto* call = dyn_cast<CallBase>(&instruction)) inspect(*call);
    }
  }

  void inspect(const CallBase& call) {
    if (is_unnoticeable_assembly(call)) return;
    auto* const callee = dyn_cast<Function>(call.getCalledOperand()->stripPointerCastsAndAliases());
    if (callee == nullptr) return note(EarlyRun::noticeable);
    if (callee->getName().starts_with("_ZN4weft6detail7builtin")) return note(EarlyRun::impossible);
    if (!callee->isDeclaration() && !callee->isInterposable()) {
      callees_.insert(callee);
    } else if (!is_unnoticeable(*callee)) {
      note(EarlyRun::noticeable);
    } else if (!call.doesNotThrow()) {
      note(EarlyRun::may_throw);
    }
  }

  void inspect(Constant& constant) {
    if (isa<ConstantData, Function>(constant) || !seen_.insert(&constant).second) return;
    if (const auto* global = dyn_cast<GlobalVariable>(&constant)) {
      const StringRef name = global->getName();
      if (name == variable_ || is_local_guard(name) || name.starts_with("_ZT") || name == "__dso_handle") return;
      if (!is_const(*global)) return note(EarlyRun::noticeable);
    }
    for (Value* part : constant.operand_values()) inspect(*cast<Constant>(part));
  }

  const std::string variable_;
  EarlyRun verdict_ = EarlyRun::harmless;
  SetVector<Function*> callees_;
  SmallPtrSet<const Constant*, 16> seen_;
};

}  // namespace

std::optional<StaticInitialiser> StaticInitialiser::at(Value& instruction) {
  auto* const test = dyn_cast<LoadInst>(&instruction);
  if (test == nullptr || !isa<GlobalVariable>(test->getPointerOperand()) ||
      !is_local_guard(test->getPointerOperand()->getName()))
    return std::nullopt;
  // Clang's branch takes its true edge if the guard is zero.
  const auto* const branch = dyn_cast<BranchInst>(test->getParent()->getTerminator());
  if (branch == nullptr || !branch->isConditional()) return std::nullopt;
  return StaticInitialiser{test, branch->getSuccessor(0), branch->getSuccessor(1)};
}

std::optional<StaticInitialiser> StaticInitialiser::under(GlobalVariable& guard) {
  for (User* user : guard.users())
    if (const std::optional<StaticInitialiser> found = at(*user)) return found;
  return std::nullopt;
}

EarlyRun judge_early_run(const StaticInitialiser& initialiser) {
  const SetVector<BasicBlock*> blocks = blocks_from(*initialiser.begin, initialiser.end);
  if (!is_self_contained(blocks)) return EarlyRun::impossible;
  const EarlyRun verdict = EffectFinder(guarded_symbol_of(initialiser.guard().getName())).judge(blocks.getArrayRef());
  // With -fno-threadsafe-statics nothing marks where an exception leaves the initialiser, so none could be caught.
  // WebAssembly always has that option, and its own way to catch.
  const bool can_catch = initialiser.test->getModule()->getTargetTriple().isWasm() ||
                         any_of(initialiser.guard().users(), IsaPred<CallInst>);
  const auto may_throw = [](BasicBlock* block) {
    return isa<InvokeInst>(block->getTerminator()) || any_of(*block, [](Instruction& each) { return each.mayThrow(); });
  };
  return verdict == EarlyRun::harmless || can_catch || initialiser.test->getFunction()->doesNotThrow() ||
                 none_of(blocks, may_throw)
             ? verdict
             : EarlyRun::impossible;
}

}  // namespace weft::compiler
