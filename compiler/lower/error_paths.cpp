#include "compiler/lower/error_paths.hpp"

#include "compiler/analysis/doomed_code.hpp"
#include "compiler/analysis/legality.hpp"
#include "compiler/frontend/recognise.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/signature.hpp"
#include "compiler/ir/source_location.hpp"
#include "compiler/lower/error_report.hpp"
#include "compiler/lower/message_writer.hpp"
#include "compiler/lower/print.hpp"

namespace weft::compiler {
namespace {

/// The most calls that are inlined into the error paths of one function.
constexpr int max_inlined_helpers = 64;

using Test = function_ref<bool(Instruction&)>;

bool is_error_output(const Instruction& instruction) {
  const auto* const call = dyn_cast<CallInst>(&instruction);
  return call != nullptr && call->getAttributes().hasFnAttr(error_output_attribute);
}

bool is_container_method(const Function& function) {
  const std::string scope = Signature(function.getName()).scope;
  return scope.starts_with("std::") && StringRef(scope).contains("::allocator<");
}

/// Returns the first instruction that `is_wanted` on each path from `start`. A path ends at a failure.
SmallVector<Instruction*> first_on_each_path(Instruction& start, DoomedCode& doomed, Test is_wanted) {
  SmallVector<Instruction*> found;
  SetVector<BasicBlock*> reached(from_range, std::array{start.getParent()});
  for (std::size_t next = 0; next < reached.size(); ++next) {
    BasicBlock& block = *reached[next];
    CallInst* const failing = doomed.failing_call(block);
    const auto end = failing != nullptr ? std::next(failing->getIterator()) : block.end();
    const auto wanted = std::find_if(next == 0 ? start.getIterator() : block.begin(), end, is_wanted);
    if (wanted != end) {
      found.push_back(&*wanted);
    } else if (failing == nullptr) {
      reached.insert_range(successors(&block));
    }
  }
  return found;
}

SmallVector<Instruction*> find_cuts(Function& function, DoomedCode& doomed, Test is_costly) {
  return first_on_each_path(function.front().front(), doomed,
                            [&](Instruction& each) { return doomed.is_doomed(*each.getParent()) && is_costly(each); });
}

/// Emits all the reports before it erases anything, since they share values and read each other's code.
void apply(ArrayRef<std::unique_ptr<ErrorReport>> reports) {
  const auto failures = map_to_vector(reports, [](const auto& report) { return &report->emit(); });
  SetVector<Function*> changed;
  for (CallInst* failure : failures) {
    changed.insert(failure->getFunction());
    changeToUnreachable(failure->getNextNode());
  }
  for (Function* function : changed) removeUnreachableBlocks(*function);
}

/// Judges unoptimised code. It leaves alone whatever the optimiser may yet remove, such as an indirect call.
class EarlyCosts {
 public:
  EarlyCosts(DoomedCode& doomed, Library& library) : doomed_(doomed), library_(library) {}

  bool is_costly(Instruction& instruction) {
    auto* const call = dyn_cast<CallInst>(&instruction);
    if (call == nullptr) return accesses_global(instruction);
    if (const std::optional<Ending> ending = ending_of(*call)) return ending->is_foreign;
    if (callee_name(*call) == "__cxa_allocate_exception") return !is_plain_throw(*call);
    if (constructs_plain_exception(*call)) return false;
    Function* const callee = callee_of(*call);
    if (callee == nullptr || callee->isDeclaration()) return is_unavailable(*call);
    // Such a function is cut itself, but only its caller knows its variadic arguments.
    if (doomed_.always_fails(callee)) return callee->isVarArg() && !first_cuts(*callee).empty();
    const Cost cost = cost_of(*callee);
    return cost == Cost::always ||
           (cost == Cost::sometimes && (is_text_function(*callee) || is_container_method(*callee)));
  }

  SmallVector<Instruction*> first_cuts(Function& function) {
    return find_cuts(function, doomed_, [&](Instruction& each) { return is_costly(each); });
  }

 private:
  enum class Cost : std::uint8_t { never, sometimes, always };

  static bool accesses_global(const Instruction& instruction) {
    const Value* const address = getLoadStorePointerOperand(&instruction);
    const auto* const variable = address != nullptr ? dyn_cast<GlobalVariable>(getUnderlyingObject(address)) : nullptr;
    return variable != nullptr && variable->isDeclaration() && variable->getAddressSpace() != shared_space;
  }

  bool is_unavailable(const CallInst& call) {
    if (call.isInlineAsm()) return !assembly_target(call);
    if (is_error_output(call) || call.getIntrinsicID() == Intrinsic::vastart) return true;
    const StringRef name = callee_name(call);
    const auto is_long_double = [](const Use& argument) {
      return argument->getType()->isX86_FP80Ty() || argument->getType()->isFP128Ty();
    };
    return !name.empty() && !name.starts_with("llvm.") && !builtin_of(call) && !is_deallocation(name) &&
           !library_.provides(name) && (name.starts_with("_Z") || none_of(call.args(), is_long_double));
  }

  /// Whether `recognise_failures` can do all there is to do for a `throw`.
  bool is_plain_throw(CallInst& allocation) {
    return first_on_each_path(*allocation.getNextNode(), doomed_, [&](Instruction& each) { return is_costly(each); })
        .empty();
  }

  /// Says how often a call that returns has done something costly.
  Cost cost_of(Function& function) {
    if (const auto [known, is_new] = costs_.try_emplace(&function, Cost::never); !is_new) return known->second;
    Cost cost = Cost::never;
    bool can_avoid = false;
    first_on_each_path(function.front().front(), doomed_, [&](Instruction& each) {
      if (doomed_.is_doomed(*each.getParent())) return true;
      can_avoid |= isa<ReturnInst>(each);
      const bool costly = is_costly(each);
      const auto* const call = dyn_cast<CallInst>(&each);
      if (costly || (call != nullptr && costs_.lookup(callee_of(*call)) != Cost::never)) cost = Cost::sometimes;
      return costly;
    });
    return costs_[&function] = cost == Cost::sometimes && !can_avoid ? Cost::always : cost;
  }

  DoomedCode& doomed_;
  Library& library_;
  DenseMap<const Function*, Cost> costs_;
};

/// Inlines a costly call of the user's own function, since what that does first may be a store that must stay.
bool inline_helper(Instruction* cut) {
  auto* const call = dyn_cast<CallInst>(cut);
  Function* const callee = call != nullptr ? callee_of(*call) : nullptr;
  if (callee == nullptr || callee->isDeclaration() || callee->isVarArg() || callee == cut->getFunction() ||
      call->getFunctionType() != callee->getFunctionType() || callee->getSubprogram() == nullptr ||
      !is_user_code(*callee->getSubprogram(), callee->getName()) || is_text_function(*callee))
    return false;
  MDNode* const caught = call->getMetadata(caught_metadata);
  InlineFunctionInfo info;
  if (!InlineFunction(*call, info, false, nullptr, false).isSuccess()) return false;
  if (caught != nullptr)
    for (CallBase* inlined : info.InlinedCallSites) inlined->setMetadata(caught_metadata, caught);
  return true;
}

/// Returns the costly values that are computed outside doomed code, but that only doomed code needs.
SmallVector<WeakVH> values_for_errors(Function& function, DoomedCode& doomed, Test is_costly) {
  SetVector<Instruction*> needed;
  for (Instruction& each : instructions(function))
    if ((each.mayHaveSideEffects() || each.isTerminator()) && !doomed.is_doomed(*each.getParent()))
      needed.insert(&each);
  for (std::size_t next = 0; next < needed.size(); ++next)
    for (Value* operand : needed[next]->operands())
      if (auto* source = dyn_cast<Instruction>(operand)) needed.insert(source);
  SmallVector<WeakVH> values;
  for (Instruction& each : instructions(function))
    if (!needed.contains(&each) && (isa<PHINode>(each) || !doomed.is_doomed(*each.getParent())) && is_costly(each))
      values.emplace_back(&each);
  return values;
}

/// Returns those of the values that still exist, and all that depends on them.
SetVector<Value*> with_dependents(ArrayRef<WeakVH> values) {
  SetVector<Value*> found;
  for (Value* value : values)
    if (value != nullptr) found.insert(value);
  for (std::size_t next = 0; next < found.size(); ++next) found.insert_range(found[next]->users());
  return found;
}

bool compares_addresses(const Instruction& instruction) {
  const auto is_address = [](const Value* value) {
    if (const auto* integer = dyn_cast<PtrToIntOperator>(value)) value = integer->getPointerOperand();
    return value->stripInBoundsOffsets()->getName().starts_with("weft.address.");
  };
  return isa<ICmpInst>(instruction) && any_of(instruction.operand_values(), is_address);
}

}  // namespace

void cut_error_paths_early(Module& module, Library& library) {
  DoomedCode doomed;
  EarlyCosts costs(doomed, library);
  SmallVector<Instruction*> cuts;
  for (Function& function : module) {
    if (function.isDeclaration() || none_of(function, [&](BasicBlock& block) { return doomed.is_doomed(block); }))
      continue;
    for (int count = 0; count < max_inlined_helpers && any_of(costs.first_cuts(function), inline_helper); ++count)
      doomed.forget(function);
    append_range(cuts, costs.first_cuts(function));
  }
  apply(map_to_vector(cuts, [&](Instruction* cut) { return std::make_unique<ErrorReport>(*cut, doomed); }));
}

void cut_error_paths(Function& entry, Library& library, Optimiser& optimiser) {
  recognise_stream_output(entry);
  if (calls_of(entry, Builtin::fail).empty()) return;
  DoomedCode doomed;
  Legality legality(*entry.getParent(), library);
  const auto is_costly = [&](Instruction& instruction) {
    if (builtin_of(instruction) == Builtin::print &&
        (is_error_output(instruction) || !can_print(cast<CallInst>(instruction))))
      return true;
    // A message may show a long double that the kernel has anyway.
    if (isa<FPTruncInst>(instruction)) return false;
    if (!legality.is_dear(instruction) && !legality.is_illegal(instruction)) return false;
    // Where an indirect call chooses among failures, only the choice says which one it is.
    return !compares_addresses(instruction) || !doomed.is_doomed(*instruction.getParent()) ||
           !ErrorReport(instruction, doomed).is_ambiguous();
  };
  const SmallVector<WeakVH> unwanted = values_for_errors(entry, doomed, is_costly);
  const SetVector<Value*> dependents = with_dependents(unwanted);
  const SmallVector<Instruction*> cuts = find_cuts(entry, doomed, [&](Instruction& each) {
    return !isa<PHINode>(each) && (dependents.contains(&each) || is_costly(each));
  });
  if (cuts.empty()) return;
  apply(map_to_vector(cuts, [&](Instruction* cut) { return std::make_unique<ErrorReport>(*cut, doomed); }));
  const SetVector<Value*> hidden = with_dependents(unwanted);
  for (CallInst* failure : calls_of(entry, Builtin::fail))
    for (Use& piece : drop_begin(failure->data_ops(), failure->arg_size()))
      if (hidden.contains(piece)) piece.set(PoisonValue::get(piece->getType()));
  optimiser.run(*entry.getParent(),
                formatv("function(adce,sroa,{0},dse,adce,{1}),globaldce", combine, tidy_branches).str());
}

void print_all_streams(Module& module) {
  for (Function& function : module) recognise_stream_output(function, true);
}

void fail_instead_of(Instruction& instruction, const Twine& what) {
  const bool is_phi = isa<PHINode>(instruction);
  Instruction& first = is_phi ? *instruction.getParent()->getFirstNonPHIIt() : instruction;
  IRBuilder<> builder(&first);
  emit_failure(builder, what);
  if (is_phi) replace(instruction, PoisonValue::get(instruction.getType()));
  changeToUnreachable(&first);
}

}  // namespace weft::compiler
