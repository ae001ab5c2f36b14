// Builds a function out of everything that it calls.
#pragma once

#include "compiler/ir/optimiser.hpp"

namespace weft::compiler {

/// Inlines callees first, tidying each, so that a branch that folds costs nothing in its callers.
///
/// A large function that only maps scalars to a scalar stays a call where copies of it would add up, so that code grows
/// linearly with its source. So does any such function that is marked cold. Recursion becomes a refusal.
class Inliner {
 public:
  struct Hooks {
    function_ref<bool(const Function&)> has_body;  ///< asked of each function that has not been prepared
    function_ref<void(Function&)> prepare;         ///< runs once, before the function's own calls are inlined
    function_ref<void(Function&)> finish = {};     ///< runs after the function's calls are inlined
  };

  Inliner(Optimiser& optimiser, Hooks hooks) : optimiser_(optimiser), hooks_(hooks) {}

  /// Prepares a function, inlines its calls, and finishes it.
  void build(Function& function);

  /// Inlines the calls of a function that needs no preparing.
  void inline_calls(Function& caller);

  bool may_stay_a_call(const Function& function) const { return summaries_.lookup(&function).maps_values; }

 private:
  struct Summary {
    bool finished = false;
    bool maps_values = false;
    std::size_t size = 0;
  };

  bool inline_round(Function& caller, bool last);
  bool maps_values(Function& function) const;

  Optimiser& optimiser_;
  Hooks hooks_;
  DenseMap<const Function*, Summary> summaries_;
};

}  // namespace weft::compiler
