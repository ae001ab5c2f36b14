// Builds a function out of everything that it calls.
#pragma once

#include "compiler/passes/importer.hpp"
#include "compiler/passes/optimiser.hpp"

namespace weft::compiler {

/// Imports and inlines callees first, tidying each, so that a branch that folds costs nothing above it.
///
/// A large function that only maps values to a value stays a call where copies of it would add up,
/// so that code grows in step with its source; so does any such function that is marked cold.
/// Recursion becomes a refusal.
class Inliner {
 public:
  struct Hooks {
    function_ref<void(Function&)> imported;  ///< the body as its source has it
    function_ref<void(Function&)> finished;  ///< the body with its callees inlined
  };

  Inliner(Importer& importer, Optimiser& optimiser, Hooks hooks = {})
      : importer_(importer), optimiser_(optimiser), hooks_(hooks) {}

  /// Gives a function that the importer declared its finished body.
  void define(Function& function);

  /// Inlines the calls that a defined function makes to what the importer can define.
  void inline_calls(Function& caller);

 private:
  struct Summary {
    bool finished = false;
    bool maps_values = false;
    std::size_t size = 0;
  };

  bool inline_round(Function& caller, bool last);
  bool maps_values(Function& function) const;

  Importer& importer_;
  Optimiser& optimiser_;
  Hooks hooks_;
  DenseMap<const Function*, Summary> summaries_;
};

/// On a call inside a `try` block; it passes to the calls that inlining brings there.
inline constexpr StringLiteral caught_metadata = "weft.caught";

}  // namespace weft::compiler
