#include "compiler/link/inliner.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/link/table_calls.hpp"

namespace weft::compiler {
namespace {

/// Bounds the rounds of inlining. Each resolves the function pointers that the one before exposed, and only recursion
/// needs more.
constexpr int max_rounds = 32;
/// The most instructions that inlining one function may add to one caller. Beyond that, it stays a call.
constexpr std::size_t max_growth = 4000;
constexpr std::size_t min_size_of_call = 60;
constexpr std::size_t max_instructions = 250'000;

bool has_indirect_call(Function& function) {
  return any_of(all<CallInst>(function), [](const CallInst* call) { return call->isIndirectCall(); });
}

void inline_call(CallInst& call) {
  MDNode* const caught = call.getMetadata(caught_metadata);
  InlineFunctionInfo info;
  if (const InlineResult result = InlineFunction(call, info); !result.isSuccess())
    return refuse(call, "this call cannot be part of a kernel: " + Twine(result.getFailureReason()));
  if (caught != nullptr)
    for (CallBase* inlined : info.InlinedCallSites) inlined->setMetadata(caught_metadata, caught);
}

}  // namespace

void Inliner::build(Function& function) {
  summaries_[&function] = {};
  hooks_.prepare(function);
  inline_calls(function);
  if (hooks_.finish) hooks_.finish(function);
  summaries_[&function] = {
      .finished = true, .maps_values = maps_values(function), .size = function.getInstructionCount()};
}

void Inliner::inline_calls(Function& caller) {
  for (int round = 1; inline_round(caller, round == max_rounds); ++round) {
    optimiser_.tidy(caller);
    // A virtual call on a local object is direct once its table pointer is forwarded from the store.
    if (!has_indirect_call(caller)) continue;
    optimiser_.forward_stores(caller);
    expand_table_calls(caller);
  }
}

bool Inliner::inline_round(Function& caller, bool last) {
  MapVector<Function*, SmallVector<CallInst*>> calls;
  for (CallInst* call : all<CallInst>(caller)) {
    Function* const callee = callee_of(*call);
    if (callee != nullptr && !call->getAttributes().hasFnAttr(Attribute::NoInline) &&
        (summaries_.contains(callee) || hooks_.has_body(*callee)))
      calls[callee].push_back(call);
  }

  std::size_t size = caller.getInstructionCount();
  for (auto& [callee, sites] : calls) {
    if (!summaries_.contains(callee)) build(*callee);
    const Summary summary = summaries_.lookup(callee);
    const bool stays =
        summary.maps_values && (callee->hasFnAttribute(Attribute::Cold) ||
                                (summary.size >= min_size_of_call && summary.size * (sites.size() - 1) > max_growth));
    const std::size_t growth = stays ? 0 : summary.size * sites.size();
    const bool fits = size + growth <= max_instructions;
    if (fits) size += growth;
    // In reverse order, so that splitting a block at one call moves only the instructions up to the next.
    for (CallInst* call : reverse(sites)) {
      const auto name = [&] { return "'" + demangle(callee_name(*call)) + "'"; };
      if (!summary.finished || last) {
        refuse(*call, "recursion is not possible in a kernel: " + name() + " is called while it is running");
      } else if (call->getFunctionType() != callee->getFunctionType()) {
        refuse(*call, name() + " is called through a pointer of another type");
      } else if (stays) {
        call->setIsNoInline();
      } else if (!fits) {
        refuse(*call, "the kernel is too large: with " + name() + " inlined it passes the limit of " +
                          Twine(max_instructions) + " instructions");
      } else {
        inline_call(*call);
      }
    }
  }
  return !calls.empty();
}

bool Inliner::maps_values(Function& function) const {
  const auto is_value = [](const Type* type) {
    return type->isIntegerTy(1) || type->isIntegerTy(32) || type->isIntegerTy(64) || type->isFloatTy() ||
           type->isDoubleTy();
  };
  if (function.isVarArg() || !is_value(function.getReturnType()) ||
      !all_of(function.getFunctionType()->params(), is_value))
    return false;
  return all_of(instructions(function), [&](Instruction& instruction) {
    if (const auto* call = dyn_cast<CallInst>(&instruction)) {
      if (call->isLifetimeStartOrEnd() || summaries_.lookup(callee_of(*call)).maps_values) return true;
      return call->doesNotAccessMemory() && !builtin_of(*call);
    }
    if (!instruction.mayReadOrWriteMemory()) return true;
    const Value* const address = getLoadStorePointerOperand(&instruction);
    const Value* const object = address == nullptr ? nullptr : getUnderlyingObject(address);
    const auto* const table = dyn_cast_if_present<GlobalVariable>(object);
    return isa_and_present<AllocaInst>(object) || (table != nullptr && table->isConstant() && table->hasInitializer());
  });
}

}  // namespace weft::compiler
