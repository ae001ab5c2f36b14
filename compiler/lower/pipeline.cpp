#include "compiler/lower/pipeline.hpp"

#include "compiler/analysis/dynamic_shared_accesses.hpp"
#include "compiler/analysis/resources.hpp"
#include "compiler/convergence/emulated_subgroups.hpp"
#include "compiler/convergence/lane_masks.hpp"
#include "compiler/convergence/lockstep_warps.hpp"
#include "compiler/convergence/returned_threads.hpp"
#include "compiler/ir/argument_layout.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/facts.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/objects.hpp"
#include "compiler/ir/optimiser.hpp"
#include "compiler/ir/shared_memory.hpp"
#include "compiler/link/early_library.hpp"
#include "compiler/lower/dispatch_chains.hpp"
#include "compiler/lower/dynamic_arrays.hpp"
#include "compiler/lower/error_paths.hpp"
#include "compiler/lower/failures.hpp"
#include "compiler/lower/global_addresses.hpp"
#include "compiler/lower/globals.hpp"
#include "compiler/lower/heap.hpp"
#include "compiler/lower/host_addresses.hpp"
#include "compiler/lower/host_pointers.hpp"
#include "compiler/lower/indirect_grid.hpp"
#include "compiler/lower/inlining.hpp"
#include "compiler/lower/long_double.hpp"
#include "compiler/lower/print.hpp"
#include "compiler/lower/random_seed.hpp"
#include "compiler/lower/reflection.hpp"
#include "compiler/lower/simd/alignment.hpp"
#include "compiler/lower/simd/lowering.hpp"
#include "compiler/lower/simplify.hpp"
#include "compiler/lower/speculative_code.hpp"
#include "compiler/lower/thread_locals.hpp"
#include "compiler/lower/variables.hpp"
#include "compiler/lower/variadic_functions.hpp"
#include "compiler/optimise/approximations.hpp"
#include "compiler/optimise/constant_arrays.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {
namespace {

/// Propagates the folded target queries through the entry's branches, and drops the code that they rule out.
void settle_constants(Function& entry, Optimiser& optimiser) { optimiser.settle_constants(entry); }

bool is_divergent(const KernelInfo& info) { return !info.is_convergent; }

/// The `tensor_map` builtin only served to find resources and copies.
void drop_tensor_map_builtins(Function& entry) {
  for (CallInst* map : calls_of(entry, Builtin::tensor_map)) replace(*map, map->getArgOperand(0));
}

/// Records whether the kernel reads its launch's context, and how much shared memory it names.
void record_launch_needs(Function& entry, KernelInfo& info, image::Variant& variant) {
  variant.takes_context =
      !calls_of(entry, Builtin::context).empty() || !calls_of(entry, Builtin::dynamic_shared_bytes).empty();
  for (const GlobalVariable& variable : entry.getParent()->globals()) {
    if (variable.getAddressSpace() != shared_space) continue;
    const std::uint64_t each = bytes_per_subgroup(variable);
    info.shared_bytes_per_subgroup += each;
    info.shared_bytes += each == 0 ? size_of_object(variable) : 0;
  }
}

/// Drops the facts that no target reads. Some have source lines, which would keep the cache from finding the kernel.
void drop_lowering_facts(Module& module) {
  store_facts(module, ArgumentLayout());
  store_facts(module, Declarations());
  store_facts(module, EarlyViolations());
  store_facts(module, EscapingConstants());
  store_facts(module, Specialisation());
}

}  // namespace

Pipeline inlining_pipeline() {
  return {
      verify(Stage::source),
      kernel_pass<import_library_functions>,
      kernel_pass<cut_error_paths_early>,
      kernel_pass<expand_variadic_calls>,
      kernel_pass<lower_host_simd>,
      kernel_pass<note_accessor_alignments>,
      multiversion<inline_calls>,
      kernel_pass<approximate_kernel>,
      kernel_pass<localise_errno>,
      kernel_pass<localise_thread_locals>,
      kernel_pass<align_vector_accesses>,
      kernel_pass<find_variables>,
      kernel_pass<bind_variables>,
      kernel_pass<keep_warps_in_lockstep>,
      kernel_pass<describe_argument_block>,  // The variables' slots have made the block larger.
      llvm_passes("globaldce"),
      verify(Stage::inlined),
  };
}

Pipeline specialisation_pipeline() {
  return {
      kernel_pass<fold_reflection>,    kernel_pass<fold_subgroup_size>, kernel_pass<settle_constants>,
      kernel_pass<apply_declarations>, kernel_pass<drop_lane_masks>,
  };
}

Pipeline portable_pipeline() {
  return {
      multiversion<simplify_for_whole_groups>,
      kernel_pass<cut_error_paths>,
      kernel_pass<fail_without_callee>,
      kernel_pass<fail_in_speculative_code>,
      kernel_pass<lower_long_double>,
      kernel_pass<refuse_exposed_globals>,
      kernel_pass<lower_globals>,
      kernel_pass<lower_dynamic_arrays>,
      kernel_pass<refuse_heap_if_optional>,
      kernel_pass<redirect_host_pointers>,
      kernel_pass<lower_heap>,
      kernel_pass<narrow_dispatch_chains>,
      kernel_pass<bind_host_addresses>,
      kernel_pass<bind_random_seed>,
      kernel_pass<lower_printing>,            // A bad format becomes a refusal, which the next pass reports.
      kernel_pass<fail_in_speculative_code>,  // The passes above may have added refusals.
      kernel_pass<check_legality>,
      kernel_pass<tabulate_constant_arrays>,
      kernel_pass<find_dynamic_shared_accesses>,
      kernel_pass<lower_failures>,
      kernel_pass<note_failures_in_heap>,
      kernel_pass<link_reporting>,
      kernel_pass<find_resources>,  // After reporting, which reads the strings that it is given.
      // Predication follows `find_resources`, whose guards are easier to read from the original branches.
      only_if<is_divergent>({kernel_pass<make_convergent>, kernel_pass<link_reporting>}),
      kernel_pass<drop_uniformity_hints>,
      kernel_pass<emulate_subgroups>,
      kernel_pass<lower_indirect_grid>,
      kernel_pass<drop_tensor_map_builtins>,
      kernel_pass<record_launch_needs>,
      kernel_pass<drop_lowering_facts>,
      verify(Stage::portable),
      kernel_pass<print_portable>,
  };
}

}  // namespace weft::compiler
