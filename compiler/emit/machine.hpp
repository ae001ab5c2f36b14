// LLVM's back ends.
#pragma once

#include "compiler/ir/facts.hpp"
#include "compiler/ir/optimiser.hpp"

#include <llvm/IR/LegacyPassManager.h>

namespace weft::compiler {

/// The fact that names a kernel's back end. Passes that run after it is stored use that back end's costs.
struct MachineSpec {
  std::string triple = {};  ///< empty for none
  std::string chip = {}, features = {};
  bool vectorises = false;  ///< LLVM's own vectorisers may run
  bool optimises = true;

  void fields(auto& visit) {
    visit("triple", triple);
    visit("chip", chip);
    visit("features", features);
    visit("vectorises", vectorises);
    visit("optimises", optimises);
  }
  friend auto operator<=>(const MachineSpec&, const MachineSpec&) = default;
};

/// One of LLVM's back ends, set up for one chip.
class Machine {
 public:
  /// Each thread keeps the machines that it has asked for, since setting one up is slow.
  static Machine& get(const MachineSpec& spec);
  static Machine& of(const Module& module) { return get(load_facts<MachineSpec>(module)); }

  explicit Machine(const MachineSpec& spec);

  /// Returns LLVM's target machine, or null if the spec has no triple.
  TargetMachine* back_end() const { return machine_.get(); }
  Optimiser& optimiser() { return optimiser_; }

  /// Gives the module this machine's triple and data layout.
  void adopt(Module& module) const;

  /// Returns assembly text or an object file. Nothing in it depends on the file that the kernel came from.
  /// `passes` receives the back end's passes, and may add others among them.
  std::string emit(Module& module, CodeGenFileType kind,
                   std::unique_ptr<legacy::PassManager> passes = std::make_unique<legacy::PassManager>());

 private:
  std::unique_ptr<TargetMachine> machine_;
  Optimiser optimiser_;
};

/// Gives the module the triple and data layout of its `MachineSpec`, and drops its source lines.
void adopt_machine(Module& module);

/// Gives the kernel an entry of another type. `build` fills it, and calls the old one, which is then inlined and
/// erased.
Function& wrap_entry(Module& module, FunctionType* type, function_ref<CallInst*(IRBuilderBase&, Function& body)> build);

}  // namespace weft::compiler
