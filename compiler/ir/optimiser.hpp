// Runs LLVM's own passes, by name, on kernel modules.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// InstCombine, which need not reach its fixed point in one run.
inline const std::string combine = "instcombine<no-verify-fixpoint>";
/// Simplifies control flow, but makes no branch a select: which should become one is each target's choice.
inline const std::string tidy_branches = "simplifycfg<no-speculate-blocks>";

class Optimiser {
 public:
  /// Without a machine, passes assume nothing about the target.
  explicit Optimiser(TargetMachine* machine = nullptr, bool vectorise = false,
                     PassInstrumentationCallbacks* instrumentation = nullptr);
  Optimiser(const Optimiser&) = delete;
  Optimiser& operator=(const Optimiser&) = delete;
  ~Optimiser();

  // `passes` is in the syntax of `opt -passes=`.
  /// Leaves the function alone if it is `optnone`.
  void run(Function& function, StringRef passes);
  void run(Module& module, StringRef passes);
  Error append(ModulePassManager& manager, StringRef passes);

  void run(Module& module, ModulePassManager& manager);

  /// Promotes variables to registers, folds constants and drops dead branches. Quick.
  void tidy(Function& function);
  /// Tidies, and follows constants through any number of branches.
  void settle_constants(Function& function);

  /// Replaces loads with what was stored, even in variables whose address is passed on.
  void forward_stores(Function& function);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace weft::compiler
