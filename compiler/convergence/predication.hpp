// Rewrites a kernel so that its threads take the common path of a linearisation.
#pragma once

#include "compiler/convergence/linearisation.hpp"
#include "compiler/ir/optimiser.hpp"

namespace weft::compiler {

/// Callbacks that insert code for all threads to run, at the builder's insertion point.
struct PredicationHooks {
  /// Called before a collective that may have inactive threads.
  function_ref<void(IRBuilderBase&, CallInst& collective, Value* is_active)> before_collective = {};
  function_ref<void(IRBuilderBase&, Value* has_failed)> before_failure_vote = {};
};

/// Predicates the kernel, so that all threads of the scope reach each of its collectives together. An inactive thread
/// contributes false to ballots and votes.
///
///   before:  if (i >= n) return;  tile[t] = in[i];  barrier();  out[i] = tile[0];
///   after:   active = i < n;  if (active) tile[t] = in[i];  barrier();  if (active) out[i] = tile[0];
///
/// It also answers the scope's `subgroup_is_whole` or `barrier_is_whole` builtins.
void predicate(const Linearisation& path, Optimiser& optimiser, const PredicationHooks& hooks);

/// Replaces the scope's `subgroup_is_whole` or `barrier_is_whole` builtins with `answer`.
void assume_whole(Function& function, Scope scope, bool answer = true);

}  // namespace weft::compiler
