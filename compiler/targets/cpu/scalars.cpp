#include "compiler/targets/cpu/scalars.hpp"

#include "compiler/legalise/memory.hpp"
#include "compiler/legalise/rounding.hpp"
#include "compiler/legalise/types.hpp"
#include "compiler/optimise/copies.hpp"
#include "compiler/targets/cpu/failure_paths.hpp"
#include "compiler/targets/cpu/instruction_set.hpp"

namespace weft::compiler {
namespace {

/// The most bytes that one thread's variables may take in a function that is not inlined.
constexpr std::uint32_t max_callee_bytes = 256;

bool has_large_variables(Function& function) {
  return !is_failure_path(function) && any_of(all<AllocaInst>(function), [](const AllocaInst* variable) {
    return *variable->getAllocationSize(variable->getDataLayout()) > max_callee_bytes;
  });
}

}  // namespace

void reduce_to_scalars(Function& function, const Profile& profile, const image::Variant& variant, Optimiser& optimiser,
                       Diagnostics& diagnostics) {
  if (is_failure_path(function)) return;
  for (CallInst* call : all<CallInst>(function)) {
    if (call->isInlineAsm() && call->getType()->isStructTy())
      return diagnostics.error("assembly with several outputs cannot be used together with subgroups",
                               call->getDebugLoc());
    if (Function* callee = callee_of(*call); callee != nullptr && has_large_variables(*callee)) {
      InlineFunctionInfo info;
      InlineFunction(*call, info);
    }
  }
  expand_intrinsics(function);
  // Only baseline x86-64 lacks FMA, and it has no instruction that rounds either.
  if (!instruction_set_of(variant).fma) expand_rounding(function, {Type::FloatTyID, Type::DoubleTyID});
  flatten_aggregates(function);
  expand_all_copies(function);
  const auto is_wide = [&](const Value* value) {
    return value->getType()->getScalarSizeInBits() > profile.widest_integer;
  };
  if (any_of(instructions(function),
             [&](const Instruction& each) { return any_of(each.operand_values(), is_wide) || is_wide(&each); })) {
    optimiser.run(function, "lower-switch");
    split_odd_accesses(function);
    legalise_integers(function, profile);
  }
  optimiser.run(function, "lower-switch,early-cse,adce");
}

}  // namespace weft::compiler
