// Runs LLVM's own passes, by name, on kernel modules.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// InstCombine, which need not reach its fixed point in one run.
inline const std::string combine = "instcombine<no-verify-fixpoint>";
/// SimplifyCFG without turning branches into selects, which is left to each target.
inline const std::string tidy_branches = "simplifycfg<no-speculate-blocks>";

class Optimiser {
 public:
  /// Without a machine, passes assume nothing about the target.
  explicit Optimiser(TargetMachine* machine = nullptr, bool vectorise = false,
                     PassInstrumentationCallbacks* instrumentation = nullptr);
  Optimiser(const Optimiser&) = delete;
  Optimiser& operator=(const Optimiser&) = delete;
  ~Optimiser();

  /// Runs `passes`, in the syntax of `opt -passes=`, unless the function is `optnone`.
  void run(Function& function, StringRef passes);
  void run(Module& module, StringRef passes);
  Error append(ModulePassManager& manager, StringRef passes);

  void run(Module& module, ModulePassManager& manager);

  /// Promotes variables to registers, folds constants and drops dead branches. Quick.
  void tidy(Function& function);
  /// Does what `tidy` does, and also propagates constants through branches (SCCP).
  void settle_constants(Function& function);

  /// Forwards stored values to loads (GVN), even for variables whose address escapes.
  void forward_stores(Function& function);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace weft::compiler
