// Builds a function out of everything that it calls.
#pragma once

#include "compiler/ir/optimiser.hpp"
#include "compiler/link/known_callees.hpp"

namespace weft::compiler {

inline constexpr std::size_t max_kernel_instructions = 250'000;

/// Inlines one call, and keeps what is known about it on the calls that it brings in.
void inline_call(CallInst& call, InlineFunctionInfo& info);

/// Inlines callees first, tidying each, so that a branch that folds costs nothing in its callers.
///
/// A large function that only maps scalars to a scalar stays a call where copies of it would add up, so that code grows
/// linearly with its source. So does any such function that is marked cold.
///
/// Other calls that cannot be inlined are left for subroutines.hpp: those of dispatchers whose callee is not known, and
/// those of one function on each cycle of calls.
class Inliner {
 public:
  struct Hooks {
    function_ref<bool(const Function&)> has_body;  ///< asked of each function that has not been prepared
    function_ref<void(Function&)> prepare;         ///< runs once, before the function's own calls are inlined
    function_ref<void(Function&)> finish = {};     ///< runs after the function's calls are inlined
  };
  struct Policy {
    const KnownCallees* callees = nullptr;  ///< null if the code has no dispatchers
    std::size_t max_instructions = max_kernel_instructions;
    bool gives_up = false;     ///< stops inlining once a call has been refused for the size
    bool shares_code = false;  ///< makes a subroutine of any large function whose copies would add up
  };

  Inliner(Optimiser& optimiser, Hooks hooks) : optimiser_(optimiser), hooks_(hooks) {}
  Inliner(Optimiser& optimiser, Hooks hooks, Policy policy) : optimiser_(optimiser), hooks_(hooks), policy_(policy) {}

  /// Prepares a function, inlines its calls, and finishes it. Does nothing if that has been done.
  void build(Function& function);

  /// Inlines the calls of a function that needs no preparing.
  void inline_calls(Function& caller);

  /// Whether calls of the function are left for subroutines.hpp.
  bool is_subroutine(const Function* function) const;

  /// Takes on a copy of a subroutine that has been built.
  void add_subroutine(const Function& copy) { summaries_[&copy] = {.finished = true, .is_subroutine = true}; }

  /// Whether a call has been refused, because it would have passed the policy's `max_instructions`.
  bool has_overflowed() const { return has_overflowed_; }

 private:
  struct Summary {
    bool finished = false;
    bool maps_values = false;
    bool is_subroutine = false;
    std::size_t size = 0;
  };

  bool inline_round(Function& caller, bool last);
  bool maps_values(Function& function) const;

  Optimiser& optimiser_;
  Hooks hooks_;
  Policy policy_;
  DenseMap<const Function*, Summary> summaries_;
  bool has_overflowed_ = false;
};

/// Counts the arithmetic on long doubles, each operation of which becomes a call of software.
std::size_t count_long_double_operations(Function& function);

/// Whether a function should be one subroutine, and not be copied for each of its callers.
bool is_worth_sharing(Function& function, std::size_t max_growth);

}  // namespace weft::compiler
