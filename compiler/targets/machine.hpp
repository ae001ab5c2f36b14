// What the targets that end in one of LLVM's back ends have in common.
#pragma once

#include "compiler/passes/optimiser.hpp"

namespace weft::compiler {

/// One of LLVM's back ends, set up for one chip.
class Machine {
 public:
  Machine(const Triple& triple, StringRef chip, StringRef features, bool vectorise);

  /// Makes a kernel module this machine's.
  void adopt(Module& module) const;

  Optimiser& optimiser() { return optimiser_; }

  /// Gives assembly text or an object file. Nothing in it depends on the file that the kernel came from.
  std::string emit(Module& module, CodeGenFileType kind);

 private:
  std::unique_ptr<TargetMachine> machine_;
  Optimiser optimiser_;
};

/// Gives the kernel an entry of another type. `build` fills it, and calls the old one, which is then
/// inlined and erased.
Function& wrap_entry(Module& module, FunctionType* type, function_ref<CallInst*(IRBuilderBase&, Function& body)> build);

}  // namespace weft::compiler
