#include "compiler/convergence/uniformity.hpp"

#include "compiler/analysis/polling.hpp"
#include "compiler/ir/atomic_orders.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/heap_functions.hpp"

#include <weft/contract/operands.hpp>

#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/Analysis/TargetTransformInfoImpl.h>
#include <llvm/Analysis/UniformityAnalysis.h>
#include <llvm/IR/PassInstrumentation.h>

namespace weft::compiler {
namespace {

struct Assumptions {
  Scope scope;
  bool has_locks;  ///< threads may then read and write one address one after another
  SmallPtrSet<const Value*, 8> broadcasts = {};
};

/// Tells LLVM's analysis where divergence starts and stops.
class DivergenceSources final : public TargetTransformInfoImplCRTPBase<DivergenceSources> {
 public:
  DivergenceSources(const DataLayout& layout, const Assumptions& assumptions)
      : TargetTransformInfoImplCRTPBase(layout), assumptions_(assumptions) {}

  bool hasBranchDivergence(const Function* /*function*/) const override { return true; }

  InstructionUniformity getInstructionUniformity(const Value* value) const override {
    using enum InstructionUniformity;
    const auto* const instruction = dyn_cast<Instruction>(value);
    if (instruction == nullptr) return Default;
    const InstructionUniformity per_subgroup = assumptions_.scope == Scope::subgroup ? AlwaysUniform : NeverUniform;
    switch (builtin_of(*value).value_or(Builtin::thread_exit)) {
      case Builtin::local_id:
      case Builtin::subgroup_lane:
      case Builtin::matrix_word: return NeverUniform;
      case Builtin::barrier_any:
      case Builtin::barrier_is_whole: return AlwaysUniform;
      case Builtin::ballot:
      case Builtin::subgroup_is_whole: return per_subgroup;
      case Builtin::subgroup_uniform: return assumptions_.scope == Scope::subgroup ? AlwaysUniform : Default;
      case Builtin::shuffle: return assumptions_.broadcasts.contains(value) ? per_subgroup : NeverUniform;
      default: break;
    }
    const auto* const call = dyn_cast<CallInst>(value);
    const bool may_differ =
        isa<AllocaInst>(value) || instruction->isAtomic() || instruction->isVolatile() || reads_clock(*value) ||
        (call != nullptr && (call->isInlineAsm() || heap_function_of(*call))) ||
        (assumptions_.has_locks && isa<LoadInst>(value) && !reads_constant_memory(*cast<LoadInst>(value)));
    return may_differ ? NeverUniform : Default;
  }

 private:
  const Assumptions& assumptions_;
};

DenseSet<const Value*> analyse(Function& function, const Assumptions& assumptions) {
  FunctionAnalysisManager analyses;
  analyses.registerPass([] { return PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return DominatorTreeAnalysis(); });
  analyses.registerPass([] { return CycleAnalysis(); });
  analyses.registerPass([] { return UniformityInfoAnalysis(); });
  analyses.registerPass([&] {
    return TargetIRAnalysis([&](const Function& each) {
      return TargetTransformInfo(std::make_unique<const DivergenceSources>(each.getDataLayout(), assumptions));
    });
  });
  const UniformityInfo& uniformity = analyses.getResult<UniformityInfoAnalysis>(function);
  DenseSet<const Value*> divergent;
  for (const Value& value : instructions(function))
    if (uniformity.isDivergent(&value)) divergent.insert(&value);
  return divergent;
}

bool has_locks(Function& function) {
  const auto acquires = [](const Instruction& each) { return each.isAtomic() && isAcquireOrStronger(order_of(each)); };
  return any_of(instructions(function), acquires) && any_of(polls_of(function), may_wait);
}

/// Records the shuffles in which all lanes read the same lane, and returns whether any is new.
bool find_broadcasts(Function& function, const DenseSet<const Value*>& divergent, Assumptions& assumptions) {
  bool found = false;
  for (const CallInst* call : calls_of(function, Builtin::shuffle))
    if (constant_argument(*call, 2) == static_cast<unsigned>(weft::detail::shuffle_mode::index) &&
        !divergent.contains(call->getArgOperand(1)))
      found |= assumptions.broadcasts.insert(call).second;
  return found;
}

}  // namespace

bool reads_constant_memory(const LoadInst& load) {
  const Value* const object = getUnderlyingObject(load.getPointerOperand());
  const auto* const variable = dyn_cast<GlobalVariable>(object);
  return load.isSimple() && (isa<Argument>(object) || (variable != nullptr && variable->isConstant()) ||
                             load.hasMetadata(LLVMContext::MD_invariant_load));
}

DenseSet<const Value*> find_divergent_values(Function& function, Scope scope) {
  // LLVM takes phi(x, undef) for x, but a thread that came the other way does not hold x.
  SmallVector<std::pair<Use*, Value*>> undefined;
  for (PHINode* merge : all<PHINode>(function))
    for (Use& incoming : merge->incoming_values())
      if (isa<UndefValue>(incoming)) undefined.emplace_back(&incoming, incoming);
  for (const auto& [use, value] : undefined) use->set(Constant::getNullValue(value->getType()));

  Assumptions assumptions{scope, has_locks(function)};
  DenseSet<const Value*> divergent = analyse(function, assumptions);
  while (scope == Scope::subgroup && find_broadcasts(function, divergent, assumptions))
    divergent = analyse(function, assumptions);

  for (const auto& [use, value] : undefined) use->set(value);
  return divergent;
}

}  // namespace weft::compiler
