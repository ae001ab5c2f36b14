#include "compiler/link/inliner.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/dispatch.hpp"
#include "compiler/ir/heap_functions.hpp"
#include "compiler/ir/long_double.hpp"

namespace weft::compiler {
namespace {

/// Bounds the rounds of inlining, each of which makes the calls direct that the one before exposed.
constexpr int max_rounds = 32;
/// The most instructions that inlining one function may add to one caller. Beyond that, it stays a call.
constexpr std::size_t max_growth = 4000;
constexpr std::size_t min_size_of_call = 60;
/// The most instructions that all the copies of a function may add, where a kernel is too large to inline everything.
constexpr std::size_t max_growth_when_sharing = 1000;
constexpr std::size_t min_size_of_subroutine = 100;
/// An operation on long doubles counts as this many instructions, since most shader compilers inline its software.
constexpr std::size_t long_double_weight = 30;

/// Returns about how many instructions the function will have once the allocator and software arithmetic are inlined.
std::size_t lowered_size(Function& function) {
  constexpr std::size_t size_of_free = 70, size_of_allocation = 300;
  std::size_t size = function.getInstructionCount() + long_double_weight * count_long_double_operations(function);
  for (const CallInst* call : all<CallInst>(function))
    if (const std::optional<HeapFunction> callee = heap_function_of(*call))
      size += callee->kind == HeapFunction::Kind::deallocate ? size_of_free : size_of_allocation;
  return size;
}

/// Inlining drops what a reference's type says of its alignment, so the accesses through it must say that themselves.
void keep_parameter_alignments(Function& function) {
  for (Instruction& access : instructions(function)) {
    Value* const address = getLoadStorePointerOperand(&access);
    std::int64_t offset = 0;
    const auto* const parameter =
        address == nullptr
            ? nullptr
            : dyn_cast<Argument>(GetPointerBaseWithConstantOffset(address, offset, function.getDataLayout()));
    if (parameter != nullptr)
      setLoadStoreAlignment(&access, std::max(getLoadStoreAlignment(&access),
                                              commonAlignment(parameter->getParamAlign().valueOrOne(), offset)));
  }
}

}  // namespace

void inline_call(CallInst& call, InlineFunctionInfo& info) {
  // LLVM copies an argument if the call says `byval`, but aligns the copy as the callee says. The functions that Weft
  // makes, such as state machines, say nothing.
  if (Function* const callee = call.getCalledFunction())
    for (Argument& parameter : callee->args())
      if (const MaybeAlign alignment = call.getParamAlign(parameter.getArgNo());
          alignment && call.isByValArgument(parameter.getArgNo()) && !parameter.getParamAlign())
        parameter.addAttr(Attribute::getWithAlignment(call.getContext(), *alignment));
  MDNode* const caught = call.getMetadata(caught_metadata);
  if (const InlineResult result = InlineFunction(call, info); !result.isSuccess())
    return refuse(call, "this call cannot be part of a kernel: " + Twine(result.getFailureReason()));
  if (caught != nullptr)
    for (CallBase* inlined : info.InlinedCallSites) inlined->setMetadata(caught_metadata, caught);
}

std::size_t count_long_double_operations(Function& function) {
  return count_if(instructions(function), [](const Instruction& each) {
    return is_long_double(each.getType()) && isa<BinaryOperator, IntrinsicInst>(each);
  });
}

bool is_worth_sharing(Function& function, std::size_t max_growth) {
  const std::size_t size = lowered_size(function);
  // Threads that reach a collective from different callers would meet in a subroutine.
  return size >= min_size_of_subroutine && size * function.getNumUses() > size + max_growth &&
         none_of(instructions(function), [](const Instruction& each) { return is_collective(each); });
}

void Inliner::build(Function& function) {
  if (!summaries_.try_emplace(&function).second) return;
  hooks_.prepare(function);
  inline_calls(function);
  keep_parameter_alignments(function);
  if (hooks_.finish) hooks_.finish(function);
  const bool is_recursive = summaries_.lookup(&function).is_subroutine;
  const bool is_scalar = !is_recursive && maps_values(function);
  summaries_[&function] = {.finished = true,
                           .maps_values = is_scalar,
                           .is_subroutine = is_recursive || (policy_.shares_code && !is_scalar &&
                                                             is_worth_sharing(function, max_growth_when_sharing)),
                           .size = function.getInstructionCount()};
}

bool Inliner::is_subroutine(const Function* function) const {
  return summaries_.lookup(function).is_subroutine ||
         (policy_.callees != nullptr && policy_.callees->is_dispatcher(function));
}

void Inliner::inline_calls(Function& caller) {
  const auto dispatches = [&] {
    return policy_.callees != nullptr && any_of(all<CallInst>(caller), [&](const CallInst* call) {
             return policy_.callees->is_dispatcher(callee_of(*call));
           });
  };
  for (int round = 1;; ++round) {
    const bool inlined = inline_round(caller, round >= max_rounds);
    if (inlined) optimiser_.tidy(caller);
    bool has_new_callees = false;
    if ((inlined || round == 1) && round < max_rounds && dispatches()) {
      // A virtual call on a local object is direct once its table pointer is forwarded from the store.
      optimiser_.forward_stores(caller);
      has_new_callees = policy_.callees->make_direct(caller);
    }
    if (!inlined && !has_new_callees) return;
  }
}

bool Inliner::inline_round(Function& caller, bool last) {
  MapVector<Function*, SmallVector<CallInst*>> calls;
  bool changed = false;
  for (CallInst* call : all<CallInst>(caller)) {
    Function* const callee = callee_of(*call);
    if (callee == nullptr || call->getAttributes().hasFnAttr(Attribute::NoInline) ||
        (!summaries_.contains(callee) && !hooks_.has_body(*callee)))
      continue;
    if (call->getFunctionType() != callee->getFunctionType()) {
      refuse(*call, "'" + demangle(callee->getName()) + "' is called through a pointer of another type");
      changed = true;
    } else if (!is_subroutine(callee)) {
      calls[callee].push_back(call);
    }
  }

  std::size_t size = caller.getInstructionCount();
  for (auto& [callee, sites] : calls) {
    build(*callee);
    if (has_overflowed_ && policy_.gives_up) return false;
    // A function whose address is passed to itself has new callees in every round.
    if (!summaries_.lookup(callee).finished || last) summaries_[callee].is_subroutine = true;
    const Summary summary = summaries_.lookup(callee);
    if (summary.is_subroutine) continue;
    const bool stays =
        summary.maps_values && (callee->hasFnAttribute(Attribute::Cold) ||
                                (summary.size >= min_size_of_call && summary.size * (sites.size() - 1) > max_growth));
    const std::size_t growth = stays ? 0 : summary.size * sites.size();
    const bool fits = size + growth <= policy_.max_instructions;
    if (fits) size += growth;
    has_overflowed_ |= !fits;
    changed = true;
    // In reverse order, so that splitting a block at one call moves only the instructions up to the next.
    for (CallInst* call : reverse(sites)) {
      InlineFunctionInfo info;
      if (stays) {
        call->setIsNoInline();
      } else if (fits) {
        inline_call(*call, info);
      } else {
        refuse(*call, "the kernel is too large: with '" + demangle(callee->getName()) +
                          "' inlined it passes the limit of " + Twine(policy_.max_instructions) + " instructions");
      }
    }
  }
  return changed;
}

bool Inliner::maps_values(Function& function) const {
  const auto is_value = [&](const Type* type) {
    // The software for long double is cold. Any other function of 128-bit integers is better inlined.
    if (type->isIntegerTy(128)) return function.hasFnAttribute(Attribute::Cold);
    return is_long_double(type) || type->isIntegerTy(1) || type->isIntegerTy(32) || type->isIntegerTy(64) ||
           type->isFloatTy() || type->isDoubleTy();
  };
  if (function.isVarArg() || !is_value(function.getReturnType()) ||
      !all_of(function.getFunctionType()->params(), is_value))
    return false;
  return all_of(instructions(function), [&](Instruction& instruction) {
    // A marker's value and the heap's address come from the argument block, which only the entry has.
    const auto* const variable = dyn_cast<AllocaInst>(&instruction);
    if (any_of(instruction.operand_values(), holds_marker) || (variable != nullptr && !variable->isStaticAlloca()))
      return false;
    if (const auto* call = dyn_cast<CallInst>(&instruction)) {
      if (call->isLifetimeStartOrEnd() || summaries_.lookup(callee_of(*call)).maps_values) return true;
      return call->doesNotAccessMemory() && !builtin_of(*call) && !is_subroutine(callee_of(*call));
    }
    if (!instruction.mayReadOrWriteMemory()) return true;
    const Value* const address = getLoadStorePointerOperand(&instruction);
    const Value* const object = address == nullptr ? nullptr : getUnderlyingObject(address);
    const auto* const table = dyn_cast_if_present<GlobalVariable>(object);
    return isa_and_present<AllocaInst>(object) || (table != nullptr && table->isConstant() && table->hasInitializer());
  });
}

}  // namespace weft::compiler
