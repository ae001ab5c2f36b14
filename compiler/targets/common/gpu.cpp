#include "compiler/targets/common/gpu.hpp"

#include "compiler/convergence/critical_sections.hpp"
#include "compiler/convergence/deferred_checks.hpp"
#include "compiler/convergence/failing_threads.hpp"
#include "compiler/convergence/votes.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/optimiser.hpp"
#include "compiler/ir/shared_memory.hpp"
#include "compiler/legalise/types.hpp"
#include "compiler/optimise/buffer_alignment.hpp"
#include "compiler/optimise/constant_arrays.hpp"
#include "compiler/optimise/unroll.hpp"

namespace weft::compiler {
namespace {

constexpr std::uint32_t max_static_shared_bytes = 48 * 1024;

/// These GPUs compute on two `half` numbers with one instruction.
void pair_halves(Function& entry, Optimiser& optimiser) {
  if (computes_with_half(*entry.getParent())) optimiser.run(entry, "slp-vectorizer," + combine);
}

}  // namespace

Pipeline lockstep_failure_handling() {
  return {
      kernel_pass<enclose_critical_sections>,
      kernel_pass<defer_failure_checks>,
      // A subgroup runs one branch at a time, so a lane that returned might tell the others only after they end.
      kernel_pass<exit_at_collectives>,
      kernel_pass<expand_barrier_votes>,
  };
}

void place_shared_memory(Function& entry, const Profile& profile, image::Variant& variant) {
  Module& module = *entry.getParent();
  size_subgroup_arrays(module, profile.subgroup_size);
  variant.shared_bytes = static_shared_bytes(module);
  if (variant.shared_bytes <= max_static_shared_bytes) return;
  auto* const arena = new GlobalVariable(module, ArrayType::get(Type::getInt8Ty(module.getContext()), 0), false,
                                         GlobalValue::ExternalLinkage, nullptr, "weft_shared_arena", nullptr,
                                         GlobalValue::NotThreadLocal, shared_space);
  arena->setAlignment(Align(1024));
  variant.launch_shared_bytes =
      pack_shared_memory(entry, ConstantExpr::getAddrSpaceCast(arena, PointerType::getUnqual(module.getContext())));
}

Pipeline gpu_optimisation() {
  return {
      // Spaces come first: any other pass would fold the casts away, and alias analysis needs them.
      llvm_function_passes(
          {"infer-address-spaces,sroa,early-cse", combine, "simplifycfg,loop-simplify,lcssa,loop(loop-rotate)"}),
      function_pass<choose_unrolling>,
      llvm_passes("default<O3>"),
      kernel_pass<tabulate_constant_arrays>,  // Loops that fill an array are unrolled by now.
      kernel_pass<pair_halves>,
      kernel_pass<align_buffer_accesses>,
  };
}

}  // namespace weft::compiler
