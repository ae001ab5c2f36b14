#include "compiler/lower/speculative_code.hpp"

#include "compiler/analysis/legality.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/dispatch.hpp"
#include "compiler/ir/source_location.hpp"
#include "compiler/lower/error_paths.hpp"

namespace weft::compiler {
namespace {

std::string failure_text(const Violation& violation) {
  const DISubprogram* const callee = speculative_callee(violation.location);
  const std::string name = callee == nullptr || is_weft_internal(callee->getLinkageName())
                               ? "a function"
                               : "'" + readable_name(callee, callee->getLinkageName()) + "'";
  return name + " was called through a pointer, and has no device code (" + violation.message + ")";
}

}  // namespace

void fail_without_callee(Module& module, KernelInfo& info) {
  for (Function& function : module) {
    const auto calls =
        filter_to_vector(all<CallInst>(function), [](CallInst* each) { return is_missing_callee(*each); });
    for (const WeakVH& handle : to_vector_of<WeakVH>(calls)) {
      auto* const call = dyn_cast_if_present<CallInst>(handle);
      if (call == nullptr) continue;
      IRBuilder<> builder(call);
      emit(builder, Builtin::fail, {call->getArgOperand(0), ConstantPointerNull::get(builder.getPtrTy())});
      changeToUnreachable(call);
    }
    if (!calls.empty()) removeUnreachableBlocks(function);
    info.may_gain_callees |= !calls.empty();
  }
}

void fail_in_speculative_code(Function& entry, KernelInfo& info, Library& library, Optimiser& optimiser) {
  // The host can call any function, so an optional kernel is better refused.
  if (info.host_access.is_optional) return;
  if (none_of(instructions(entry), [](const Instruction& each) { return is_behind_dispatcher(each.getDebugLoc()); }))
    return;
  // A failure erases what follows it, which may be illegal too.
  std::vector<std::pair<WeakVH, std::string>> failures;
  for (const Violation& violation : find_illegal_instructions(entry, library)) {
    if (!is_behind_dispatcher(violation.location)) continue;
    failures.emplace_back(violation.instruction, failure_text(violation));
    info.may_gain_callees |= !violation.missing_symbol.empty();
  }
  if (failures.empty()) return;
  for (const auto& [place, text] : failures)
    if (place != nullptr) fail_instead_of(*cast<Instruction>(place), text);
  optimiser.run(*entry.getParent(), "function(" + tidy_branches + ",adce),globaldce");
}

}  // namespace weft::compiler
