// Runs LLVM's own passes, by name, on kernel modules.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

class Optimiser {
 public:
  /// Without a machine, passes assume nothing about the target.
  explicit Optimiser(TargetMachine* machine = nullptr, bool vectorise = false);
  Optimiser(const Optimiser&) = delete;
  Optimiser& operator=(const Optimiser&) = delete;
  ~Optimiser();

  /// `passes` is in the syntax of `opt -passes=`. The first leaves a function alone if it is `optnone`.
  void run(Function& function, StringRef passes);
  void run(Module& module, StringRef passes);

  /// Promotes variables to registers, folds constants and drops dead branches. Quick.
  void tidy(Function& function);
  /// The same, and follows constants through any number of branches.
  void settle_constants(Function& function);

  /// Replaces loads with what was stored, even in variables whose address is passed on.
  void forward_stores(Function& function);

  /// What every target wants, and nothing that depends on which branches diverge. Afterwards,
  /// what the module still holds is what the kernel really uses.
  void simplify(Module& module);

  /// More of the same, with slower analyses. For a kernel that still holds what no device can run.
  void persist(Module& module);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace weft::compiler
