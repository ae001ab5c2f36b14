// What the targets that end in one of LLVM's back ends have in common.
#pragma once

#include "compiler/passes/optimiser.hpp"
#include "image/kernel.hpp"

#include <llvm/IR/LegacyPassManager.h>

namespace weft::compiler {

/// One of LLVM's back ends, set up for one chip.
class Machine {
 public:
  Machine(const Triple& triple, StringRef chip, StringRef features, bool vectorise,
          CodeGenOptLevel level = CodeGenOptLevel::Aggressive);

  /// Makes a kernel module this machine's.
  void adopt(Module& module) const;

  Optimiser& optimiser() { return optimiser_; }

  /// Gives assembly text or an object file. Nothing in it depends on the file that the kernel came from.
  /// `passes` receives the back end's, and may add others among them.
  std::string emit(Module& module, CodeGenFileType kind,
                   std::unique_ptr<legacy::PassManager> passes = std::make_unique<legacy::PassManager>());

 private:
  std::unique_ptr<TargetMachine> machine_;
  Optimiser optimiser_;
};

/// Gives the kernel an entry of another type. `build` fills it, and calls the old one, which is then
/// inlined and erased.
Function& wrap_entry(Module& module, FunctionType* type, function_ref<CallInst*(IRBuilderBase&, Function& body)> build);

/// Fills in the variant's use of shared memory. More than 48 KB becomes part of the launch's dynamic
/// memory: CUDA allows it only there, and AMD's back end would refuse what a larger chip can hold.
void place_shared_memory(Function& entry, unsigned subgroup_size, image::Variant& variant);

/// Infers address spaces, chooses unrolling, and runs LLVM's full pipeline.
void optimise_for_gpu(Module& module, Optimiser& optimiser);

}  // namespace weft::compiler
