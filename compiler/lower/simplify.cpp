#include "compiler/lower/simplify.hpp"

#include "compiler/analysis/legality.hpp"
#include "compiler/convergence/independent_threads.hpp"
#include "compiler/convergence/returned_threads.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/facts.hpp"
#include "compiler/ir/matrices.hpp"
#include "compiler/lower/address_spaces.hpp"
#include "compiler/lower/allocations.hpp"
#include "compiler/lower/argument_copies.hpp"
#include "compiler/lower/assembly.hpp"
#include "compiler/optimise/unroll.hpp"
#include "compiler/pipeline/runner.hpp"

#include <llvm/Support/CommandLine.h>

namespace weft::compiler {
namespace {

cl::opt<bool> prints_portable("weft-print-portable", cl::desc("Print each kernel's IR as the targets receive it"));

/// Extra optimisation rounds, to remove dead library code that is illegal on devices.
constexpr int max_extra_rounds = 4;

/// In a larger kernel a round takes long, and removing one more heap call or global would gain little.
constexpr std::size_t max_size_for_hopeful_rounds = 5000;

/// Returns the LLVM passes that suit every target. Jump threading and unswitching are left to targets, since they are
/// safe around a barrier only where LLVM knows that branches diverge.
std::string simplifying_passes() {
  return formatv(
      "globaldce,function(lower-expect,{0},sroa,scalarizer<load-store>,early-cse<memssa>,sccp,{1},{0},memcpyopt,"
      "loop(loop-rotate,loop-deletion,loop-unroll-full),sroa,gvn<no-pre;no-load-pre>,sccp,correlated-propagation,"
      "lower-constant-intrinsics,{0},dse,adce,{1}),globaldce",
      combine, tidy_branches);
}

void note_early_violations(Module& module, EarlyViolations& early, Library& library) {
  for (const Violation& violation : find_violations(module, library))
    early.violations.push_back(Diagnostic::of(violation));
}

/// Whether all that is left can be lowered, and the kernel is too large to look further for a way around it.
bool is_good_enough(Module& module, Library& library) {
  return module.getInstructionCount() > max_size_for_hopeful_rounds &&
         all_of(module, [&](Function& function) { return find_illegal_instructions(function, library).empty(); });
}

/// Optimises with slower analyses while anything illegal is left.
void simplify_until_legal(Module& module, const EarlyViolations& early, Library& library, Optimiser& optimiser) {
  if (early.violations.empty()) return;
  for (int round = 0; round < max_extra_rounds && !find_violations(module, library).empty(); ++round) {
    if (round > 0 && is_good_enough(module, library)) return;
    settle_allocations(entry_of(module));
    optimiser.run(module,
                  "function(loop-mssa(licm<no-allowspeculation>),loop(indvars,loop-deletion,loop-unroll-full),"
                  "constraint-elimination)");
    optimiser.run(module, simplifying_passes());
  }
}

}  // namespace

Pipeline simplification_pipeline() {
  return {
      kernel_pass<lower_assembly>,  // Goes first, as does `resolve_spaces`: their builtins block SROA.
      kernel_pass<resolve_spaces>,          kernel_pass<note_early_violations>, kernel_pass<unroll_long_double_loops>,
      llvm_passes(simplifying_passes()),    kernel_pass<simplify_until_legal>,  kernel_pass<drop_unused_matrix_words>,
      kernel_pass<read_arguments_in_place>,
      kernel_pass<resolve_spaces>,  // Simplifying has exposed more pointers' origins.
  };
}

Versions simplify_for_whole_groups(std::unique_ptr<Module> written, Library& library, Optimiser& optimiser,
                                   Diagnostics& diagnostics) {
  const auto simplified = [&](bool for_whole_groups, bool with_hints) {
    std::unique_ptr<Module> module = clone_kernel(*written);
    Function& entry = entry_of(*module);
    if (!with_hints) drop_subgroup_uniform_builtins(entry);
    if (for_whole_groups && asks_whether_whole(entry)) {
      answer_whether_whole(entry, true);
      optimiser.settle_constants(entry);
    }
    return run_pipeline(simplification_pipeline(), std::move(module), library, diagnostics);
  };
  Versions result = simplified(true, false);
  std::optional<Violation> divergence = find_divergence(entry_of(*result.front()), optimiser);
  // The `subgroup_uniform` hints would hinder the optimiser, so they are kept only in a copy that proves convergence.
  if (divergence && !calls_of(entry_of(*written), Builtin::subgroup_uniform).empty())
    divergence = find_divergence(entry_of(*simplified(true, true).front()), optimiser);
  if (!divergence) return result;
  diagnostics.remark(divergence->message, divergence->location);
  update_facts<KernelInfo>(*written, [](KernelInfo& info) { info.is_convergent = false; });
  return simplified(false, true);
}

void check_legality(Module& module, const Declarations& declared, const EarlyViolations& early, Library& library,
                    Diagnostics& diagnostics) {
  std::vector<Violation> violations = find_violations(module, library);
  if (declared.independent_threads)
    if (std::optional<Violation> misuse = find_use_of_groups(entry_of(module)))
      violations.push_back(std::move(*misuse));
  for (const Violation& violation : violations) {
    const bool lost_line = violation.location == nullptr || violation.location->getLine() == 0;
    const auto same = std::ranges::find(early.violations, violation.message, &Diagnostic::message);
    diagnostics.errors.push_back(lost_line && same != early.violations.end() ? *same : Diagnostic::of(violation));
  }
  if (!violations.empty()) print_portable(module, load_facts<KernelInfo>(module));
}

void print_portable(Module& module, const KernelInfo& info) {
  if (prints_portable) outs() << "; kernel " << info.name << "\n" << module;
}

}  // namespace weft::compiler
